"""The champions, with a quicker way to the logits of the two that look ahead.

Over half of such a file's time goes into counting cards with tensors. Here a kernel counts them,
and parts that are cut out of the file do all the arithmetic that rounds. So the logits are the
file's own to the last bit, which a test checks.
"""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.buta.afterstates import afterstates, network_inputs
from pigpen.agents.buta.tallies import ALL_TALLIES, RANK_TALLIES, SUIT_TALLIES
from pigpen.agents.exported import ExportedAgent, open_session
from pigpen.agents.onnx_parts import cut_out
from pigpen.envs.buta.observation import AT

# Small enough for the inputs and the layers of a network to stay in the processor's cache.
_POSITIONS_AT_ONCE = 240


class _Cuts(NamedTuple):
    """The names of the values at which a file is cut.

    Attributes:
        networks: The input and the output of each network, by the number of tallies that it reads.
        to_scores: The networks' outputs, and then `sizes` and `players` of the `Afterstates`.
        scores: What those give: how good each position is for the seat that has moved.
        to_logits: The score of each card, and then their `group_sizes`, `hand` and `tail`.
    """

    networks: dict[int, tuple[str, str]]
    to_scores: tuple[str, ...]
    scores: str
    to_logits: tuple[str, ...]


def _traced(node: str) -> str:
    """The name that torch's tracer gives to a value."""
    return f"/module/{node}_output_0"


_CUTS = {
    "champion.onnx": _Cuts(
        networks={
            SUIT_TALLIES: (_traced("Concat_34"), _traced("networks.0/head/Gemm")),
            RANK_TALLIES: (_traced("Concat_35"), _traced("networks.1/head/Gemm")),
            ALL_TALLIES: (_traced("Concat_37"), _traced("networks.2/head/Gemm")),
        },
        to_scores=tuple(map(_traced, ("ScatterND_2", "ReduceSum_3", "Squeeze_2"))),
        scores=_traced("Add_30"),
        to_logits=tuple(map(_traced, ("Reshape_24", "GatherElements_1", "Gather_3", "Gather_4"))),
    ),
    "champion-v1.onnx": _Cuts(
        networks={
            SUIT_TALLIES: ("cat_5", "linear_3"),
            RANK_TALLIES: ("cat_6", "linear_7"),
            ALL_TALLIES: ("cat_7", "linear_11"),
        },
        to_scores=("val_744", "sum_3", "getitem_2"),
        scores="add_1314",
        to_logits=("gather_9", "gather_1", "select_3", "select_4"),
    ),
}


def load_champion(name: str, file: str, seed: int | None) -> ExportedAgent:
    if file in _CUTS:
        return LookAheadChampion(name, file, seed)
    return ExportedAgent(name, _read(file), seed)


class LookAheadChampion(ExportedAgent):
    """Its values and win chances come from the whole file."""

    def __init__(self, name: str, file: str, seed: int | None) -> None:
        self._file = file
        super().__init__(name, _read(file), seed)

    def _infer(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        if names != ["logits"]:
            return super()._infer(names, inputs)
        observations, masks = inputs.values()
        duel_tallies = np.where(observations[:, AT.match_rank], RANK_TALLIES, SUIT_TALLIES)
        tallies = np.where(observations[:, AT.players] > 2, ALL_TALLIES, duel_tallies)
        logits = np.empty(masks.shape, np.float32)
        for size in set(tallies.tolist()):
            rows = np.flatnonzero(tallies == size)
            logits[rows] = _parts(self._file).logits(observations[rows], masks[rows], size)
        return [logits]


class _Part:
    """Some operations of a file, as a function from its `inputs`, in their order, to one output."""

    def __init__(self, content: bytes, inputs: dict[str, Any], output: str) -> None:
        self._session, self._names = open_session(cut_out(content, inputs, output)), list(inputs)

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        output: np.ndarray = self._session.run(None, dict(zip(self._names, inputs, strict=True)))[0]
        return output


class _Parts:
    """What is left of a file once the kernel has counted the cards."""

    def __init__(self, content: bytes, cuts: _Cuts) -> None:
        self._networks = {
            tallies: _Part(content, {first: np.float32}, last)
            for tallies, (first, last) in cuts.networks.items()
        }
        self._scores = _Part(content, dict.fromkeys(cuts.to_scores, np.float32), cuts.scores)
        turns = {"observation": np.int8, "action_mask": np.int8}
        self._logits = _Part(content, dict.fromkeys(cuts.to_logits, np.float32) | turns, "logits")

    def logits(self, observations: np.ndarray, masks: np.ndarray, tallies: int) -> np.ndarray:
        """For observations that all need the network which reads that many tallies."""
        found, network = afterstates(observations, tallies), self._networks[tallies]
        outputs = [
            network(network_inputs(found.tallies[start : start + _POSITIONS_AT_ONCE]))
            for start in range(0, len(found.tallies), _POSITIONS_AT_ONCE)
        ]
        sizes = np.ascontiguousarray(found.sizes.T)
        scores = self._scores(np.concatenate(outputs), sizes, found.players)
        by_card = scores.take(found.numbers), found.group_sizes, found.hand, found.tail
        return self._logits(*by_card, observations, masks)


@cache
def _parts(file: str) -> _Parts:
    return _Parts(_read(file), _CUTS[file])


def _read(file: str) -> bytes:
    return (files("pigpen.agents.buta") / file).read_bytes()
