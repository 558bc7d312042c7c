"""A module for each command. `cli.main` says what one holds."""
