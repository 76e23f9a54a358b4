"""How Pigpen compiles its kernels. Nothing here changes Numba for any other function."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from pigpen.core.errors import InputError
from pigpen.core.jit.cache import load_or_compile
from pigpen.core.jit.interrupts import postponed_interrupts

Function = TypeVar("Function", bound=Callable[..., Any])

# One game's state: a record of a structured array, with its fields as attributes.
State = Any

# With Numba's runtime (`_nrt`), which counts references to arrays, compiling takes a tenth longer.
_njit = numba.njit(
    nogil=True, error_model="numpy", forceinline=True, no_cfunc_wrapper=True, _nrt=False
)


def kernel(function: Function) -> Function:
    """A decorator that makes a function a kernel, which Numba compiles when it is first called.

    A kernel takes numbers, arrays and states, and may call other kernels. It releases the GIL,
    cannot allocate arrays, and does not check its indices.

    Args:
        function: A function in the subset of Python that Numba compiles.

    Returns:
        The kernel, which Python can call too.

    Raises:
        InputError: If `NUMBA_DISABLE_JIT` is set.

    Example:
        >>> from pigpen.core.jit import kernel
        >>> @kernel
        ... def double(number):
        ...     return 2 * number
        >>> double(21)
        42
    """
    if numba.config.DISABLE_JIT:
        raise InputError("Pigpen's games run only when compiled; unset NUMBA_DISABLE_JIT")
    dispatcher = _njit(function)
    # These are our two hooks into a dispatcher. Without the first, `cache=True` runs stale or
    # damaged code, and Ctrl-C is lost. Without the second, the difference of two uint8 wraps round.
    dispatcher.compile = partial(_compile, dispatcher)
    dispatcher.get_call_template = partial(_call_with_int64, dispatcher)
    return cast(Function, dispatcher)


def specialise(template: Function, name: str, **values: Any) -> Function:
    """Make a kernel from a copy of `template`, in which some of its global names have new values.

    This is how one loop serves every game, with the game's own kernels inlined into it.

    Args:
        template: A plain function.
        name: A prefix for the name of the compiled function.
        **values: The modules, kernels or constants that the copy finds under these global names.

    Returns:
        The kernel.
    """
    copy = FunctionType(template.__code__, template.__globals__ | values)
    copy.__name__ = copy.__qualname__ = f"{name}_{template.__name__}"
    vars(copy)["specialised_for"] = tuple(values.items())  # The cache's key includes these.
    return cast(Function, kernel(copy))


def _compile(dispatcher: Any, signature: Any) -> Any:
    # Numba's own lock would not cover the renaming of the kernel and the checks of its files.
    with postponed_interrupts(), global_compiler_lock:
        return load_or_compile(dispatcher, signature)


def _call_with_int64(dispatcher: Any, arguments: Any, keywords: Any) -> Any:
    """Take every whole number that one kernel passes to another as int64, as `int` promises."""
    wide = [numba.int64 if isinstance(kind, numba.types.Integer) else kind for kind in arguments]
    return type(dispatcher).get_call_template(dispatcher, wide, keywords)
