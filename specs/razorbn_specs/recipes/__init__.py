"""Each `NAME.yaml` here is offered by an entry point in `razorbn.recipes`."""
