"""Subcommands. `--help` imports them all, so each imports the rest of razorbn late."""
