"""First-order logic: syntax, TPTP text, clausification, derivations and their checking."""
