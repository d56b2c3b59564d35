"""On first use, a second process compiles the kernels that a run will come to later.

numba compiles on one core. The helper starts from the kernels that were defined last, and leaves
them in the disk cache, where the run finds them.
"""

import contextlib
import gc
import pkgutil
import subprocess
import sys
import typing
from collections.abc import Iterator
from typing import Any

from razorbn.compiled.cache import KernelCache
from razorbn.compiled.kernel import compilation
from razorbn.compiled.struct import numba_type


@contextlib.contextmanager
def compiling_ahead() -> Iterator[None]:
    """If the block has to compile, run the helper until the block ends."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        KernelCache.on_miss = None
        waiting = (kernel for kernel in reversed(compilation.kernels) if not kernel.overloads)
        # Importing anyone else's module could repeat whatever it does besides.
        names = [
            f"{k.__module__}:{k.__name__}" for k in waiting if k.__module__.startswith("razorbn")
        ]
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with contextlib.suppress(OSError):
            helpers.append(subprocess.Popen([sys.executable, "-Pm", __name__, *names], **quiet))

    KernelCache.on_miss = start
    try:
        yield
    finally:
        KernelCache.on_miss = None
        for helper in helpers:
            helper.kill()
            helper.wait()


def compile_by_annotations(kernel: Any) -> None:
    """Compile a kernel for the types that it declares."""
    hints = typing.get_type_hints(kernel.py_func, include_extras=True)
    kernel.compile(tuple(numba_type(hint) for name, hint in hints.items() if name != "return"))


if __name__ == "__main__":
    gc.set_threshold(200_000)
    for name in sys.argv[1:]:
        with contextlib.suppress(Exception):  # the run will meet any real error itself
            compile_by_annotations(pkgutil.resolve_name(name))
