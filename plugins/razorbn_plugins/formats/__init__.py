"""File formats, each registered under its extension."""
