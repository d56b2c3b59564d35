"""Transforms: changes to the table before the steps see it."""
