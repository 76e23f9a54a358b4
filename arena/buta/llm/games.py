"""The samples, the solver and the scorers of `pigpen/buta_games`."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from pigpen.arena.buta.llm.duel import OPPONENT, SEATS, Duel, cpu_games
from pigpen.arena.buta.llm.metrics import POINTS, baselines, mean_cost, mean_share
from pigpen.arena.buta.llm.replies import UnfinishedSampleError, reply_of
from pigpen.arena.rounds import deal_seeds
from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically
from pigpen.core.text import shell_command
from pigpen.envs.replay import replay_json
from pigpen.games.buta.options import ButaRules

BASELINES = ("random", "safe", "memory-gru", "perfect")
_STORE_KEY = "game"

_log = logging.getLogger("pigpen")


class _Game(NamedTuple):
    """A finished game, as the solver leaves it in the sample's store for the scorers."""

    regret: float
    win_share: float
    truncated: bool
    replies: int
    unreadable: int
    replay: dict[str, Any]
    replay_file: str | None  # There is none if it could not be written.


def game_samples(table: ButaRules, deals: int, seed: int) -> list[Sample]:
    """The two games of a deal are neighbours, so that an even limit takes whole deals."""
    games = {cpu: cpu_games(cpu, table, deals, seed) for cpu in BASELINES}
    samples: list[Sample] = []
    for deal, deal_seed in enumerate(deal_seeds(seed, range(deals)).tolist()):
        for seat in range(SEATS):
            regret = {cpu: POINTS * float(games[cpu].regret[deal, seat]) for cpu in games}
            wins = {cpu: float(games[cpu].wins[deal, seat]) for cpu in games}
            metadata = {
                "deal": deal,
                "seat": seat,
                "seed": str(deal_seed),  # As a number, the viewer would round it.
                "table": table.model_dump(mode="json"),
                "baselines": {"regret_points": regret, "wins": wins},
            }
            title = f"Deal {deal}, in seat {seat} against {OPPONENT}"
            samples.append(Sample(title, id=len(samples) + 1, metadata=metadata))
    return samples


@solver
def play_game(memory: str, replays: str) -> Solver:
    """Play the sample's game as one conversation, and save its replay in the folder `replays`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        table, seat = ButaRules.parse(state.metadata["table"]), state.metadata["seat"]
        duel = Duel(table, int(state.metadata["seed"]), seat, memory)
        # The sample's input is only a title for the viewer.
        state.messages = [message for message in state.messages if message.role == "system"]
        while not duel.match.over:
            state.messages.append(ChatMessageUser(content=duel.prompt()))
            state = await generate(state)
            duel.answer(reply_of(state.output))
        replay = replay_json(duel.record(str(state.model)))
        # The sample's own id keeps apart the games of other runs and epochs.
        name = f"deal-{state.metadata['deal']}-seat-{seat}-{state.uuid}.json"
        game = _Game(
            regret=duel.regret,
            win_share=duel.match.win_shares()[seat],
            truncated=duel.match.truncated,
            replies=duel.replies,
            unreadable=duel.unreadable,
            replay=json.loads(replay),
            replay_file=_save(replay, Path(replays).expanduser() / name),
        )
        state.store.set(_STORE_KEY, game._asdict())
        return state

    return solve


@scorer(metrics=[mean_cost(), baselines("regret_points")])
def game_regret() -> Scorer:
    """The win rate that all the model's moves give away, in points."""

    async def score(state: TaskState, target: Target) -> Score:
        game = _finished_game(state)
        review = game.replay_file and shell_command("pigpen", "review", game.replay_file)
        return Score(value=POINTS * game.regret, explanation=review)

    return score


@scorer(metrics=[mean_share(), baselines("wins")])
def game_win() -> Scorer:
    """The model's share of the win. A draw is half a win."""

    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=_finished_game(state).win_share)

    return score


@scorer(metrics=[mean_share()])
def game_unreadable() -> Scorer:
    """The share of the replies that name no legal move, or several."""

    async def score(state: TaskState, target: Target) -> Score:
        game = _finished_game(state)
        # A model that never takes a pile is never asked.
        share = game.unreadable / game.replies if game.replies else 0.0
        return Score(value=share, metadata={"trials": game.replies})

    return score


@scorer(metrics=[mean_share()])
def game_truncated() -> Scorer:
    """Whether the game reached the limit on turns, and so became a draw."""

    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=float(_finished_game(state).truncated))

    return score


def _finished_game(state: TaskState) -> _Game:
    """Inspect also scores a sample that one of its limits has cut short."""
    if _STORE_KEY not in state.store:
        raise UnfinishedSampleError("the sample ended before its game did")
    return _Game(**state.store.get(_STORE_KEY))


def _save(replay: str, path: Path) -> str | None:
    """A folder that cannot be written must not cost a game whose calls have been paid for."""
    try:
        write_atomically(path, replay)
    except InputError as error:
        _log.warning(f"{error}; the replay is in the sample's store in the log")
        return None
    return str(path.resolve())
