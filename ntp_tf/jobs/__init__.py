"""Beam jobs: training examples, proof sweeps and batch scoring."""
