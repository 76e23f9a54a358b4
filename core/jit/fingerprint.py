"""A hash of everything that decides what machine code a kernel compiles to.

It is taken from the kernel's bytecode and the values that it reads, not from source files. So it
does not matter how or from where a name was imported, and an edit elsewhere recompiles nothing.
"""

import dis
import enum
import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import is_jitted

from pigpen.core.version import __version__

# Their functions and classes are known by name, because `_toolchain` covers what they do.
_LIBRARIES = ("builtins.", "math.", "_operator.", "numpy.", "numba.", f"{__package__}.")
_NUMBA_SETTINGS = "BOUNDSCHECK DEBUGINFO_DEFAULT LOOP_VECTORIZE OPT SLP_VECTORIZE USING_SVML"


class UnknownValueError(Exception):
    """The kernel uses something whose changes we could not see, so it must not be cached."""


def fingerprint(kernel: Any, argument_types: Any) -> str:
    """It covers the kernels that `kernel` calls, the libraries' versions and the processor."""
    return _hash(_toolchain(), _describe(kernel, {}), _describe_type(argument_types))


def _hash(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _toolchain() -> str:
    versions = sys.version, __version__, numba.__version__, llvmlite.__version__, np.__version__
    processor = cpu_target.target_context.codegen().magic_tuple()
    settings = [getattr(numba.config, name) for name in _NUMBA_SETTINGS.split()]
    return _hash(versions, processor, settings, _OWN_CODE)


def _describe_type(kind: Any) -> Any:
    if isinstance(kind, tuple | numba.types.BaseTuple):  # A named tuple prints without its fields.
        return getattr(kind, "fields", None), [_describe_type(part) for part in kind]
    if isinstance(kind, numba.types.Callable):
        raise UnknownValueError(kind)
    return str(kind)


def _describe(value: Any, seen: dict[Any, str]) -> Any:
    """Plain data that differs whenever `value` would compile differently."""
    if is_jitted(value):
        return seen.get(value) or _describe_kernel(value, seen)
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [_describe(part, seen) for part in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, np.generic):  # How it prints depends on NumPy's print options.
        return value.dtype, value.tobytes()
    if isinstance(value, int | float | str | bytes | np.dtype | enum.Enum | None):
        return value
    if isinstance(value, enum.EnumMeta):
        return dict(value.__members__)
    if isinstance(value, type) and hasattr(value, "_fields"):
        return value.__name__, value._fields, _describe(value.__new__.__defaults__, seen)
    home = f"{getattr(value, '__module__', None)}."
    if isinstance(value, np.ufunc) or (home.startswith(_LIBRARIES) and hasattr(value, "__name__")):
        return home + value.__name__
    raise UnknownValueError(value)


def _describe_kernel(kernel: Any, seen: dict[Any, str]) -> str:
    seen[kernel] = f"a recursive call of {kernel.__name__}"
    function: FunctionType = kernel.py_func
    code, cells = function.__code__, [cell.cell_contents for cell in function.__closure__ or ()]
    scopes = {
        "LOAD_GLOBAL": function.__globals__,
        "LOAD_DEREF": dict(zip(code.co_freevars, cells, strict=True)),
    }
    values = function.__defaults__, *_values_read(code, scopes)
    # Numba freezes a global when it compiles, so after a change the process holds a mix of both.
    frozen = _hash([id(value) if is_jitted(value) else _describe(value, {}) for value in values])
    if vars(kernel).setdefault("_first_frozen", frozen) != frozen:
        raise UnknownValueError(kernel)
    options = type(kernel).__name__, kernel.targetoptions, kernel.locals
    seen[kernel] = _hash(function.__module__, options, _bytecode(code), _describe(values, seen))
    return seen[kernel]


def _values_read(code: CodeType, scopes: dict[str, dict[str, Any]]) -> Iterator[Any]:
    """The globals and closure variables that `code` reads, following `module.name` to its end."""
    for load, name, *attributes in _dotted_names(code):
        if name in scopes[load]:  # Otherwise it is a built-in, or a variable of the kernel itself.
            value = scopes[load][name]
            for attribute in attributes:
                if isinstance(value, ModuleType):
                    value = getattr(value, attribute, None)
            yield value


@cache
def _dotted_names(code: CodeType) -> list[list[str]]:
    found: list[list[str]] = []
    latest: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            found.append(latest := [step.opname, step.argval])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            latest.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            latest = []
        if isinstance(step.argval, CodeType):
            found += _dotted_names(step.argval)
    return found


def _bytecode(code: CodeType) -> Any:
    constants = [_bytecode(one) if isinstance(one, CodeType) else one for one in code.co_consts]
    names = code.co_name, code.co_varnames, code.co_names
    return names, code.co_argcount, code.co_code, code.co_exceptiontable, constants


def _own_module(name: str) -> Any:
    spec: Any = importlib.util.find_spec(f"{__package__}.{name}")
    return _bytecode(spec.loader.get_code(spec.name))


_OWN_CODE = [_own_module(name) for name in ("bits", "cache", "compiler", "rows")]
