"""`python -m razorbn`."""

from razorbn.cli.main import main

main()
