"""One razorbn component of each kind."""
