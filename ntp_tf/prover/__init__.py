"""Proof search: the E process, guided rounds, premise slices and their schedule."""
