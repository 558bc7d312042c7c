"""Users' text and files on their way out, shared by reports, exports and commands."""
