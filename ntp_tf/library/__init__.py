"""Stored facts and proofs, and retrieval over them."""
