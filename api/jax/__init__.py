"""The games inside JAX, with gymnax's interface. This needs the extra `jax`.

The public names stand in `__init__.pyi`, and load on first use.
"""

from importlib.util import find_spec

import lazy_loader

from pigpen.core.errors import InputError

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _MissingExtraError(InputError, ImportError):
    pass


if find_spec("jax") is None:
    raise _MissingExtraError(
        "pigpen.jax needs the 'jax' extra; in Pigpen's folder, run: pip install \".[jax]\""
    )
