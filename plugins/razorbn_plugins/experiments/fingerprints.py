"""Digests of everything that decides a cell: data, settings and the components' code."""

import hashlib
import inspect
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from razorbn import DAG
from razorbn.local_plugins import sources


class Fingerprints:
    """Digests values in a way that lasts from one process to the next."""

    def __init__(self) -> None:
        self._code: dict[Any, str] = {}

    def of(self, *values: Any) -> str:
        digest = hashlib.sha256()
        for part in self._parts(values):
            digest.update(part.encode(errors="replace") + b"\0" if isinstance(part, str) else part)
        return digest.hexdigest()[:32]

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, np.ndarray) and value.dtype != object:
            yield from (f"{value.dtype}{value.shape}", np.ascontiguousarray(value).data)
        elif isinstance(value, DAG):
            yield repr((value.variables, value.arcs))
        elif isinstance(value, Mapping):
            yield from self._parts(sorted(value.items(), key=lambda item: repr(item[0])))
        elif isinstance(value, set | frozenset):
            yield from self._parts(sorted(value, key=repr))
        elif isinstance(value, list | tuple):
            yield f"[{len(value)}"
            for item in value:
                yield from self._parts(item)
        elif isinstance(value, types.CodeType):
            yield from self._parts((value.co_code, value.co_consts, value.co_names))
        elif value is None or isinstance(value, str | bytes | int | float | np.generic):
            yield repr(value)
        elif inspect.isclass(value) or inspect.isfunction(value):
            yield from (value.__qualname__, self._definition(value))
        else:
            yield from self._parts(type(value).__mro__)
            if attrs.has(type(value)):
                yield from self._parts(attrs.asdict(value, recurse=False))
            elif hasattr(value, "py_func"):  # a numba function
                yield from self._parts(value.py_func)
            elif " at 0x" not in repr(value):
                yield repr(value)
            else:
                yield from self._parts(getattr(value, "__dict__", None))

    def _definition(self, defined: Any) -> str:
        """Digest the files of a class's or function's package, or else its own code."""
        package = str(defined.__module__).partition(".")[0]
        in_session = package == "__main__" or "<locals>" in defined.__qualname__
        key = defined if in_session else package
        if key not in self._code:
            self._code[key] = ""  # it may refer to itself
            self._code[key] = self.of(_contents(defined) if in_session else _files(package))
        return self._code[key]


def _files(package: str) -> list[bytes]:
    if package in sources:
        return [sources[package].code]
    module = sys.modules.get(package)
    if package in sys.stdlib_module_names or not getattr(module, "__file__", None):
        return []
    files = [file for root in getattr(module, "__path__", ()) for file in Path(root).rglob("*.py")]
    return [file.read_bytes() for file in sorted(files) or [Path(str(module.__file__))]]  # type: ignore[union-attr]


def _contents(defined: Any) -> Any:
    """List what a notebook's class holds, or a function's code and the values that it names."""
    if inspect.isclass(defined):
        return {
            name: getattr(member, "fget", getattr(member, "__func__", member))
            for name, member in vars(defined).items()
            if not name.startswith(("__", "_abc")) and not inspect.ismemberdescriptor(member)
        }
    named = {name: defined.__globals__.get(name) for name in _names(defined.__code__)}
    enclosed = [cell.cell_contents for cell in defined.__closure__ or ()]
    values = {name: value for name, value in named.items() if not inspect.ismodule(value)}
    return defined.__code__, defined.__defaults__, values, enclosed


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
