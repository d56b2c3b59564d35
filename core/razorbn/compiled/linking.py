"""Routines are compiled only as far as LLVM's own language.

numba would optimise each function and make machine code of it, then do both again within each
caller, at every depth. A routine never runs by itself, so once, in the kernel, is enough.
"""

from typing import Any, Self

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Self:
        return self

    def set_env(self, *_: Any) -> None:
        """Stands in for the code generator's, which writes into the machine code's memory."""


class RoutineCompiler(Compiler):  # type: ignore[misc]
    """numba's pipeline, into a library that is only ever linked into others."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
