"""What tests of every folder share."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from razorbn.cli.main import razorbn as command

DATA = Path(__file__).parent / "data"
WORKED = DATA / "worked"
SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared(name):
    """Return a third-party file, which is not in the repository, or skip the test."""
    if not (SHARED / name).exists():
        pytest.skip(f"needs shared/data/{name}")
    return SHARED / name


def run(*arguments, stdin=None):
    """Run the command in this process. An error that would show a traceback is raised."""
    return CliRunner().invoke(command, list(map(str, arguments)), stdin, catch_exceptions=False)
