"""From a skeleton and its separating sets to directions."""
