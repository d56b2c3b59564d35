"""Learning again on resampled rows, to see how far each edge can be trusted."""
