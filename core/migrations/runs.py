"""The checkpoints that earlier releases wrote into run folders."""

import math
from ast import literal_eval
from typing import Any

import numpy as np

# In format 1, `td` and `mappo` stored their games as bare bytes. These are the records that they
# had, as name:type, and then :length for an array.
_COMMON = "seed:i8 clock:i8 limit:i8 players:i2 status:i2 people:i2 playing:i2 acting:i2"
_BUTA = f"""{_COMMON} moves:i1:5 match_rank:i1 play_from_hand:i1 jokers:i1 again:i1 suits:i1
    ranks:i1 first:i1 mover:i1 top:i1 under:i1 last_seat:i1 last_card:i1 last_position:i1
    last_taken:i1 last_returned:i1 deck:i8 tail:i8 pile:i8 hands:i8:5 positions:i8 order:i1:54"""
_PIG = f"""{_COMMON} moves:i1:13 letters:i1 free_pace:i1 scores_sets:i1 one_deal:i1
    people_win_ties:i1 dealer:i1 touched:i2 touched_first:i2 noticed:i2 can_pass:i2 can_draw:i2
    had_four:i2 deal:i4 tick:i4 deal_key:i8 tick_key:i8 paused:i8 last_touched:i2 last_slid:i2
    last_passed:i1:13 last_drawn:i1:13 last_length:i4 mean_length:i1 last_loser:i1
    last_touched_first:i2 losses:i1:13 first_touches:i1:13 received:i1:13 percents:i1:13:3
    set_totals:i2:13 options:i4:13 hands:i8:13 tallies:i1:13:55 gaps:i1:13 notice_looking:f4:13
    notice_busy:f4:13 speed:f4:13 void_deals:i4 first_fours:f4:13 losses_by_size:i1:13:14
    out_at_size:i1:13 deck:i1:52"""


def migrated_checkpoint(
    checkpoint: dict[str, Any], recipe: dict[str, Any], tables: int
) -> dict[str, Any]:
    """`recipe` is the run's own, in today's format, and `tables` is how many it makes."""
    if "format" not in checkpoint:
        checkpoint = _from_format_1(checkpoint, recipe, tables)
    snapshot = checkpoint["algorithm"]
    if recipe["algorithm"] == "ppo" and "epochs_done" not in snapshot:
        snapshot = _with_ppo_counts(snapshot, recipe["ppo"], checkpoint["steps"])
    if recipe["algorithm"] == "mappo" and "for_muon" not in snapshot:
        snapshot = _with_mappo_names(snapshot, checkpoint["network"])
    return checkpoint | {"algorithm": snapshot}


def _with_ppo_counts(
    snapshot: dict[str, Any], settings: dict[str, Any], steps: int
) -> dict[str, Any]:
    """The epochs follow from the steps, but the lengths of the games in progress are lost."""
    updates = steps // (settings["n_envs"] * settings["n_steps"])
    league = snapshot["league"] | {"lengths": 0}
    return snapshot | {"epochs_done": updates * settings["epochs"], "league": league}


def _with_mappo_names(snapshot: dict[str, Any], network: dict[str, Any]) -> dict[str, Any]:
    """Muon had every matrix of at least 8 by 8, and the losses were sums with their count."""
    for_muon = []
    if "muon" in snapshot:
        shapes = {name: getattr(weights, "shape", ()) for name, weights in network.items()}
        for_muon = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) >= 8]
    *sums, count = snapshot["losses"]
    names = "policy_gradient_loss", "value_loss", "entropy_loss"
    loss_sums = dict(zip(names, sums, strict=True))
    return snapshot | {"for_muon": for_muon, "loss_sums": loss_sums, "minibatches_summed": count}


def _from_format_1(
    checkpoint: dict[str, Any], recipe: dict[str, Any], tables: int
) -> dict[str, Any]:
    if recipe["algorithm"] == "ppo":
        algorithm = _ppo(checkpoint)
    elif recipe["algorithm"] == "mappo":
        algorithm = _mappo(checkpoint["algorithm"], recipe["mappo"])
        tables = min(tables, recipe["mappo"]["n_envs"])  # The games took the first tables.
    else:
        games = [_fields(part, _record(_BUTA)) for part in checkpoint["algorithm"]["games"]]
        algorithm = checkpoint["algorithm"] | {"games": games}
    kept = {key: checkpoint[key] for key in ("steps", "history", "network")}
    return kept | {"fixed": {}, "tables": list(range(tables)), "algorithm": algorithm}


def _ppo(checkpoint: dict[str, Any]) -> dict[str, Any]:
    league, arrays = checkpoint["league"], checkpoint["league"]["arrays"]
    return {
        "optimizer": checkpoint["optimizer"],
        "tally": arrays["results"].tolist(),
        "league": {
            "states": _fields(arrays["states"], np.dtype(literal_eval(league["state_layout"]))),
            "standings": arrays["standings"].tolist(),
            **{key: arrays[key] for key in ("lineup", "returns")},
            **{key: league[key] for key in ("rng", "selves")},
        },
    }


def _mappo(snapshot: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The games of self-play came first in one array, and first in a tally with no rewards."""
    states = _fields(snapshot["games"]["states"], _record(_PIG))
    size = len(states["seed"])
    in_self_play = math.ceil(settings["self_play"] * size)
    parts = [part for part in (range(in_self_play), range(in_self_play, size)) if part]
    results = np.roll(snapshot["games"]["results"], -1, axis=0)
    losses = np.reshape(snapshot["losses"], (-1, 3))
    return {
        "optimizer": snapshot["optimizer"]["state"],
        "games": [
            {"states": {name: field[rows] for name, field in states.items()}, "returns": 0}
            for rows in parts
        ],
        "tally": np.insert(results, 2, 0, axis=1).tolist(),
        "losses": [*losses.sum(axis=0).tolist(), len(losses)],
    }


def _record(description: str) -> np.dtype:
    fields = []
    for field in description.split():
        name, kind, *lengths = field.split(":")
        fields.append((name, kind, tuple(map(int, lengths))))
    return np.dtype(fields, align=True)


def _fields(raw: Any, record: np.dtype) -> dict[str, np.ndarray]:
    games = np.asarray(raw).view(record)
    return {name: games[name] for name in record.names or ()}
