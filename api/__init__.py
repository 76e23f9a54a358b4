"""Reinforcement-learning environments for the card games Buta no Shippo and Pig.

Importing this package registers the environments with PettingZoo and Gymnasium. The public names
stand in `__init__.pyi`, and load on first use, which keeps the import quick.
"""

import lazy_loader

from pigpen.core.version import __version__ as __version__
from pigpen.registration import register as _register

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_register("buta-v1", "pigpen.envs.buta.spec:BUTA")
_register("pig-v1", "pigpen.envs.pig.spec:PIG", parallel=True)
