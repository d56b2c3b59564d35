"""The disk cache of compiled kernels."""

import hashlib
import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

from razorbn.compiled import sources


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    """One file for each signature and CPU, which carries its own stamp.

    numba's own index and numbered files are written one after the other, so processes that
    compile at the same time can load each other's signatures, or stale code.
    """

    def _path(self, key: Any) -> Path:
        signature, machine, _ = key
        digest = hashlib.sha256(repr(([*map(str, signature)], machine)).encode()).hexdigest()
        return Path(self._index_path).with_suffix(f".{digest[:16]}.nbc")

    def _stamp(self, key: Any) -> bytes:
        return hashlib.sha256(repr((self._version, self._source_stamp, key)).encode()).digest()

    def save(self, key: Any, data: Any) -> None:
        with self._open_for_write(self._path(key)) as file:
            file.write(self._stamp(key) + self._dump(data))

    def load(self, key: Any) -> Any:
        path, stamp = self._path(key), self._stamp(key)
        stored = path.read_bytes() if path.exists() else b""
        return pickle.loads(stored[len(stamp) :]) if stored.startswith(stamp) else None


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, kept fresh across files, which says so when it has to compile."""

    announced = False
    on_miss: ClassVar[Callable[[], None] | None] = None

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), sources.fingerprint(function.__module__)
        self._cache_file = _Files(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler and SciPy, which loading does not need.
        found = self._load_overload(signature, context)
        if found is None and not KernelCache.announced:
            KernelCache.announced = True
            logging.getLogger("razorbn").warning(
                "compiling for this machine; it takes some seconds and happens once"
            )
        if found is None and (on_miss := KernelCache.on_miss):
            on_miss()
        return found


def cache_for(function: Callable[..., Any]) -> Any:
    """Return a kernel's disk cache, or one that keeps nothing if there can be none."""
    try:
        return KernelCache(function)
    except RuntimeError:  # it was typed at a prompt, or no folder can be written
        if Path(function.__code__.co_filename).is_file() and not KernelCache.announced:
            KernelCache.announced = True
            logging.getLogger("razorbn").warning(
                "compiling for this run only, since no cache can be written; "
                "set NUMBA_CACHE_DIR to a folder that can"
            )
        return NullCache()
