"""Executors: where the resamples, cells and other independent pieces of a job run."""
