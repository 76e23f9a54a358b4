"""Compiling kernels. This is the only code that touches Numba's insides."""

from pigpen.core.jit.compiler import State, kernel, specialise

__all__ = ["State", "kernel", "specialise"]
