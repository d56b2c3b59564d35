"""Experiments: grids of data, sizes, seeds, recipes and settings. Start with `run_experiment`."""

from razorbn_plugins.experiments.running import Report, run_experiment

__all__ = ["Report", "run_experiment"]
