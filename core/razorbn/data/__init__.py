"""From a file or data frame to a `Table`."""
