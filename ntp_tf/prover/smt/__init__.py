"""cvc5 and Z3 as processes that stay loaded, and start a search in a few milliseconds."""
