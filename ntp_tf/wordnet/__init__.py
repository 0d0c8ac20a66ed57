"""Proofs over WordNet relations as sequences of axioms."""
