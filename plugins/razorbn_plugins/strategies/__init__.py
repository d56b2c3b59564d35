"""Strategies: the steps of recipes."""
