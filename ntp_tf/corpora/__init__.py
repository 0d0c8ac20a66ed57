"""Mizar, WordNet and TPTP folders as typed records, with their splits and downloads."""
