"""Separator rules (Balabanov, Gapyeyev, Gupal and Rzhepetskyy 2011)."""
