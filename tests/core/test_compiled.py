"""Kernels are cached on disk, and never outlive a change to what they call."""

import subprocess
import sys

INNER = """
from razorbn.compiled import routine

@routine
def inner():
    return {}
"""
OUTER = """
from inner import inner
from razorbn.compiled import kernel

@kernel
def outer():
    return inner()
"""


def test_a_change_in_another_file_recompiles_and_nothing_else_does(tmp_path):
    def run(value):
        (tmp_path / "inner.py").write_text(INNER.format(value))
        command = [sys.executable, "-B", "-c", "import outer; print(outer.outer())"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    (tmp_path / "outer.py").write_text(OUTER)
    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]
