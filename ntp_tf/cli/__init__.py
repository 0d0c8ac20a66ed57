"""The `ntp` command: one thin module per subcommand."""
