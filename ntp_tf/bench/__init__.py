"""Benchmark suites, baselines and reports."""
