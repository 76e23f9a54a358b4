"""The champions, with a quicker way to the logits of those that look ahead.

Over half of such a file's time goes into counting cards with tensors. Here a kernel counts them,
and parts that are cut out of the file do all the arithmetic that rounds. So the logits are the
file's own to the last bit, which a test checks.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.buta.afterstates import Afterstates, afterstates, scaled_inputs
from pigpen.agents.buta.tallies import ALL_TALLIES, RANK_TALLIES, SUIT_TALLIES
from pigpen.agents.exported import ExportedAgent, open_session
from pigpen.agents.onnx_parts import cut_out
from pigpen.envs.buta.observation import AT
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.cards import CARDS

# Small enough for the inputs and the layers of a network to stay in the processor's cache.
_POSITIONS_AT_ONCE = 240


class _Cuts(NamedTuple):
    """The names of the values at which a file is cut, and the form in which it takes them.

    Attributes:
        networks: The input and the output of each network, by the number of tallies that it reads.
        network_inputs: Makes a network's input from the tallies.
        to_scores: The networks' outputs, and then the values that `score_inputs` makes.
        score_inputs: Makes what the file needs to know of who has won a finished game.
        scores: What those give: how good each position is for the seat that has moved.
        to_logits: The score of each card, and then their `group_sizes`, `hand` and `tail`.
    """

    networks: dict[int, tuple[str, str]]
    network_inputs: Callable[[np.ndarray], np.ndarray]
    to_scores: tuple[str, ...]
    score_inputs: Callable[[Afterstates], tuple[np.ndarray, ...]]
    scores: str
    to_logits: tuple[str, ...]


def _traced(node: str, output: int = 0) -> str:
    """The name that torch's tracer gives to a value."""
    return f"/module/{node}_output_{output}"


def _a_row_for_each_tally(tallies: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(tallies.T, np.float32)


def _hands_tail_and_players(found: Afterstates) -> tuple[np.ndarray, ...]:
    """An absent seat gets more cards than there are, so that it never has the smallest hand."""
    hands, tail = np.split(np.ascontiguousarray(found.sizes.T), [MAX_PLAYERS])
    hands[np.arange(MAX_PLAYERS)[:, None] >= found.players] = 2 * CARDS
    return hands, tail, found.players[None]


def _sizes_and_players(found: Afterstates) -> tuple[np.ndarray, ...]:
    return np.ascontiguousarray(found.sizes.T), found.players


_CUTS = {
    "champion.onnx": _Cuts(
        networks={
            SUIT_TALLIES: (_traced("Transpose_9"), _traced("networks.0/head/Gemm")),
            RANK_TALLIES: (_traced("Transpose_11"), _traced("networks.1/head/Gemm")),
            ALL_TALLIES: (_traced("Transpose_13"), _traced("networks.2/head/Gemm")),
        },
        network_inputs=_a_row_for_each_tally,
        to_scores=(
            _traced("ScatterND_2"),
            _traced("Concat_14"),
            _traced("Split_10", output=1),
            _traced("Split_1"),
        ),
        score_inputs=_hands_tail_and_players,
        scores=_traced("Add_26"),
        to_logits=tuple(map(_traced, ("Reshape_34", "GatherElements_1", "Cast_1", "Sub"))),
    ),
    "champion-v2.onnx": _Cuts(
        networks={
            SUIT_TALLIES: (_traced("Concat_34"), _traced("networks.0/head/Gemm")),
            RANK_TALLIES: (_traced("Concat_35"), _traced("networks.1/head/Gemm")),
            ALL_TALLIES: (_traced("Concat_37"), _traced("networks.2/head/Gemm")),
        },
        network_inputs=scaled_inputs,
        to_scores=tuple(map(_traced, ("ScatterND_2", "ReduceSum_3", "Squeeze_2"))),
        score_inputs=_sizes_and_players,
        scores=_traced("Add_30"),
        to_logits=tuple(map(_traced, ("Reshape_24", "GatherElements_1", "Gather_3", "Gather_4"))),
    ),
    "champion-v1.onnx": _Cuts(
        networks={
            SUIT_TALLIES: ("cat_5", "linear_3"),
            RANK_TALLIES: ("cat_6", "linear_7"),
            ALL_TALLIES: ("cat_7", "linear_11"),
        },
        network_inputs=scaled_inputs,
        to_scores=("val_744", "sum_3", "getitem_2"),
        score_inputs=_sizes_and_players,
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
        self._cuts = cuts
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
            network(self._cuts.network_inputs(found.tallies[start : start + _POSITIONS_AT_ONCE]))
            for start in range(0, len(found.tallies), _POSITIONS_AT_ONCE)
        ]
        scores = self._scores(np.concatenate(outputs), *self._cuts.score_inputs(found))
        by_card = scores.take(found.numbers), found.group_sizes, found.hand, found.tail
        return self._logits(*by_card, observations, masks)


@cache
def _parts(file: str) -> _Parts:
    return _Parts(_read(file), _CUTS[file])


def _read(file: str) -> bytes:
    return (files("pigpen.agents.buta") / file).read_bytes()
