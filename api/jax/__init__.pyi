from .environment import Environment as Environment
from .environment import EnvParams as EnvParams
from .environment import EnvState as EnvState
from .factory import make as make
