"""Bazel's entry point to pytest."""

import sys

import pytest

if __name__ == "__main__":  # processes that the tests spawn import this file again
    sys.exit(pytest.main(["-p", "no:cacheprovider", *sys.argv[1:]]))
