"""Training and export. This is the only part of Pigpen that needs torch.

The public names stand in `__init__.pyi`, and load on first use.
"""

import lazy_loader

from pigpen.core.extras import require_extra

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_NEEDS = ("torch", "stable_baselines3", "sb3_contrib", "onnx", "onnxscript", "tensorboard")

require_extra("train", _NEEDS, needed_by="training or export")
