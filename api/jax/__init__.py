"""The games inside JAX, with gymnax's interface. This needs the extra `jax`.

The public names stand in `__init__.pyi`, and load on first use.
"""

import lazy_loader

from pigpen.core.extras import require_extra

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

require_extra("jax", ["jax"], needed_by="pigpen.jax")
