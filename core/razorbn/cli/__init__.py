"""The `razorbn` command: its shell and `learn`. Other commands are plugins."""
