from .agents.loader import load_agent as load_agent
from .agents.text import text_agent as text_agent
from .arena.bench import evaluate as evaluate
from .arena.buta.exact.wrappers import with_regret as with_regret
from .arena.buta.review.game import review as review
from .arena.comparison.compare import compare as compare
from .arena.exploitability import exploitability as exploitability
from .arena.solving import solve as solve
from .arena.tournament.round_robin import tournament as tournament
from .core.errors import InputError as InputError
from .envs.factories import decode as decode
from .envs.factories import encode as encode
from .envs.factories import make_batch as make_batch
from .envs.trajectories import Estimates as Estimates
from .envs.trajectories import Trajectories as Trajectories
from .solver.buta.position import Position as Position

__version__: str
