from .exporting.onnx_file import export as export
from .runs.training import train as train
from .studies.exploiters import exploit as exploit
from .studies.sweeps import sweep as sweep
from .vec_env import make_vec_env as make_vec_env
