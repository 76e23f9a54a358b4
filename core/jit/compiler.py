"""How Pigpen compiles its kernels. Nothing here changes Numba for any other function.

The figures in this folder come from taking one trick out at a time; docs/speed.md has the method.
"""

import secrets
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from pigpen.core.jit.cache import KernelCache
from pigpen.core.jit.interrupts import postponed_interrupts

Function = TypeVar("Function", bound=Callable[..., Any])

# One game's state: a record of a structured array, with its fields as attributes.
State = Any

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    # With Numba's runtime, which counts references to arrays, compiling takes 5% to 17% longer.
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Kernels release the GIL, and cannot allocate arrays."""
    return cast(Function, _Kernel(function))


def specialise(template: Function, name: str, **modules: ModuleType) -> Function:
    """Compile a copy of `template` in which the given global names stand for other modules.

    This is how one loop serves every game, with the game's own kernels inlined into it.
    """
    copy = FunctionType(template.__code__, template.__globals__ | modules)
    copy.__name__ = copy.__qualname__ = f"{name}_{template.__name__}"
    return cast(Function, _Kernel(copy))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` makes, with our own cache, and a compile that Ctrl-C can stop."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._cache = KernelCache(self)

    def compile(self, signature: Any) -> Any:
        # Numba names machine code after its function and a counter. Two processes can give one name
        # to different code, and a third that loaded both from the cache would mix them up.
        self.py_func.__qualname__ = f"{self.__qualname__}_{secrets.token_hex(8)}"
        with postponed_interrupts():
            return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Take every whole number that one kernel passes to another as int64."""
        # With a copy for each constant and width, compiling takes 9% to 18% longer.
        whole = numba.types.Integer
        wide = [numba.int64 if isinstance(kind, whole) else kind for kind in arguments]
        return super().get_call_template(wide, keywords)

    def __reduce__(self) -> str:
        """Pickle by name. Numba would send the code, for the receiver to compile anew."""
        return str(self.__qualname__)
