"""Compiling kernels. This is the only code that touches Numba's insides.

A *kernel* is a short function that Numba compiles to machine code. `compiler.py` makes kernels,
`cache.py` and `sources.py` keep their code on disk, and `bits.py`, `rows.py` and `lanes.py` are
quick operations for them to call.
"""

from pigpen.core.jit.compiler import State, kernel, specialise

__all__ = ["State", "kernel", "specialise"]
