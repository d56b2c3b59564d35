"""Seeded checks that hold a component, built in or not, to its contract."""
