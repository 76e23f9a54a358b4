"""The part `solver` of the registration of Buta no Shippo."""

from pigpen.arena.buta.exact.solve import solve
from pigpen.arena.buta.exact.solve_report import show_solution

__all__ = ["show_solution", "solve"]
