"""A learned theorem prover: E does the inferences, networks choose what it works on."""
