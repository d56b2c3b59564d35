"""Fingerprints of the source code behind a kernel.

numba's disk cache watches only the file that defines a kernel, so it would keep the old code
of a routine, struct or constant from another file. These fingerprints cover them all.
"""

import hashlib
import sys
from pathlib import Path
from types import ModuleType

_digests: dict[str, bytes] = {}


def watch(module_name: str) -> None:
    """Note, while a module is being imported, that it defines compiled code."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if module_name not in _digests and file and Path(file).is_file():
        _digests[module_name] = hashlib.sha256(Path(file).read_bytes()).digest()


def fingerprint(module_name: str) -> bytes:
    """Digest a module, the watched modules that it draws on, and their numeric constants."""
    reached: dict[str, str] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        if name in reached or name not in _digests:
            continue
        members = vars(sys.modules[name])
        numbers = {key: value for key, value in members.items() if type(value) in (int, float)}
        reached[name] = f"{_digests[name].hex()}{numbers}"
        for value in members.values():
            if isinstance(value, ModuleType):
                pending.append(value.__name__)
            elif callable(value):
                pending.append(getattr(value, "__module__", ""))
    return hashlib.sha256(repr(sorted(reached.items())).encode()).digest()
