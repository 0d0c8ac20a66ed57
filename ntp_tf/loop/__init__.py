"""The learning loop: the prover proves what it can, and its networks learn from those proofs."""
