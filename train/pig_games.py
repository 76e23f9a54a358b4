"""The games of Pig that self-play learns from, and what its critic sees of them."""

from typing import Any, NamedTuple

import numpy as np
import torch

from pigpen.agents.cpu import Cpu
from pigpen.agents.loader import load_agent
from pigpen.agents.pig import policies
from pigpen.core.errors import InputError
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has
from pigpen.envs.actions import to_real
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import CALLER
from pigpen.envs.layout import Field, Layout
from pigpen.games.cards import ONE_RANK
from pigpen.games.chance import spawn_seeds
from pigpen.games.pig.state import TICKS_IN_A_DEAL, TOUCH, ranks_held, right_of, sets_held
from pigpen.games.state import RUNNING, TRUNCATED
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.logs import Row

_TRAINING_DEALS = 0  # The arena uses other streams of a seed, so it never plays these deals.
_HIDDEN = Layout(
    all=[
        Field("opponent", 5, 1, "A flag for the learner itself, or for the rule of the CPUs."),
        Field("size", 5, 1, "Flags for 3 to 6 seats still in, and 4 over their number."),
        Field("time", 3, 1, "Whether the pace is free, and the tick at two scales."),
        Field("noses", 2, 1, "Whether any nose is touched, and the odds of seeing one if busy."),
        Field("ready", 2, 1, "Whether another seat may touch now, and whether several may."),
        Field("unaware", 5, 1, "Flags for 0 to 3 other seats that may not, and 1 over 1 more."),
        Field("may_touch", 1, 1, "Whether this seat may."),
        Field("shape", 5, 1, "Flags for a pair, two pairs, three, a card short and a card due."),
        Field("chase", 4, 1, "For its best rank: blocked, how far off at two scales, and next."),
        Field("rivals", 3, 1, "Other seats with a pair, with three, and with the fourth in sight."),
        Field("lead", 1, 1, "Its lead in sets over the seat that would lose if time ran out."),
    ]
)
_AT = _HIDDEN.starts


class Turns(NamedTuple):
    games: np.ndarray
    seats: np.ndarray
    table_sizes: np.ndarray  # how many seats of the turn's game are still in


class PigGames:
    """Each game keeps its table and its opponent. Against a CPU the learner holds seat 0."""

    hidden_size = _HIDDEN.sizes["all"]

    def __init__(self, recipe: Recipe) -> None:
        self.config, self._cpus = recipe.config(), built_in_opponents(recipe)
        game, size, tables = self.config.game, recipe.mappo.n_envs, recipe.tables()
        self._engine, self._loops = Engine(game, self.config.table, size), game.loops
        self._states, self._rows = self._engine.states, self._engine.all_rows()
        rng = np.random.default_rng([recipe.seed, _TRAINING_DEALS])
        for row, index in enumerate(rng.permutation(size) % len(tables)):
            self._states[row : row + 1] = np.zeros(1, game.state)
            tables[index].write(self._states[row : row + 1])
        self._engine.start(self._rows, spawn_seeds(recipe.seed, _TRAINING_DEALS, size))

        self._opponents = np.where(
            self._rows < recipe.mappo.self_play * size, CALLER, self._rows % len(self._cpus)
        )
        self._lineup = np.repeat(self._opponents[:, None], self.config.table.players, axis=1)
        self._lineup[:, 0] = CALLER
        self._learners = np.where(self._opponents == CALLER, -1, 1)  # a set of seats for each game
        self._rules = np.array([-1, *(cpu.rule.number for cpu in self._cpus)])
        self._kinds = 1 + self._rules[1 + self._opponents]
        self._real_actions: np.ndarray | None = None
        # Since the last report, for self-play and then each opponent: games, wins and truncations.
        self._results = np.zeros((1 + len(self._cpus), 3))

    def turns(self, forced_too: bool = False) -> Turns:
        """The learner's decisions in this tick. A seat with one legal action just takes it."""
        found = np.empty((2, self._lineup.size), np.int64)
        listed = self._states, self._rows, self._lineup, CALLER, forced_too, found
        games, seats = found[:, : self._loops.list_turns(*listed)]
        return Turns(games, seats, self._sizes()[games])

    def untouched(self) -> Turns:
        """The learner's seats that can still lose their deal."""
        turns = self.turns(forced_too=True)
        at_risk = self._states["touched"][turns.games] >> turns.seats & 1 == 0
        return Turns(*(part[at_risk] for part in turns))

    def rewards_if_safe(self) -> np.ndarray:
        """By game and seat, what the deal will pay a seat that does not lose it."""
        rewards = np.float32(1) / (self._sizes() - 1)
        return np.repeat(rewards[:, None], self._lineup.shape[1], axis=1)

    def observe(self, turns: Turns) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = self._engine.observe(turns.games, turns.seats, self.config.memory)
        if relative := self.config.relative:
            observations, masks, self._real_actions = relative.from_cards(observations, masks)
        return observations, masks

    def hidden(self, turns: Turns) -> np.ndarray:
        out = np.zeros((len(turns.games), self.hidden_size), np.float32)
        _describe_all(self._states, turns.games, turns.seats, self._kinds, out)
        return out

    def step(self, turns: Turns, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Play a tick, with actions for the turns just observed. Say which deals it ended."""
        states, rewards = self._states, self._engine.blank_rewards()
        real = actions if self._real_actions is None else to_real(self._real_actions, actions)
        self._engine.submit(turns.games, turns.seats, real)
        play_one_tick = self._loops.play_on(policies.__name__)
        table = self._lineup, self._rules, 0, -1, False, True, self.config.reward_id
        play_one_tick(states, self._rows.copy(), *table, rewards, 0 * self._rows)

        over = (states["status"] != RUNNING) | (states["playing"] & self._learners == 0)
        deal_over, ended = over | (states["tick"] == 0), np.flatnonzero(over)
        wins, truncated = self._engine.win_shares(ended)[:, 0], states["status"][ended] == TRUNCATED
        results = np.column_stack([np.ones(len(ended)), wins, truncated])
        np.add.at(self._results, 1 + self._opponents[ended], results)
        self._engine.start_next(ended)
        return rewards, deal_over

    def report(self) -> Row:
        def mean(results: np.ndarray, column: int) -> float | None:
            games = results[:, 0].sum()
            return float(results[:, column].sum() / games) if games else None

        results, self._results = self._results, np.zeros_like(self._results)
        names, against = np.array([cpu.name for cpu in self._cpus]), results[1:]
        by_name = {f"win_rate/{name}": mean(against[names == name], 1) for name in names}
        return {"win_rate": mean(against, 1), "truncated": mean(results, 2), **by_name}

    def snapshot(self) -> dict[str, Any]:
        states = torch.tensor(self._states.view(np.uint8))
        return {"states": states, "results": self._results.tolist()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._states.view(np.uint8)[:] = snapshot["states"].numpy()
        self._results = np.array(snapshot["results"])

    def _sizes(self) -> np.ndarray:
        sizes: np.ndarray = np.bitwise_count(self._states["playing"])
        return sizes


def built_in_opponents(recipe: Recipe) -> list[Cpu]:
    cpus = []
    for name in recipe.opponent_names():
        if not isinstance(cpu := load_agent(name, recipe.game), Cpu):
            raise InputError(
                f"algorithm 'mappo' plays only against CPUs that follow a rule, and not {name}"
            )
        cpus.append(cpu)
    return cpus


@kernel
def _describe_all(
    states: np.ndarray, games: np.ndarray, seats: np.ndarray, kinds: np.ndarray, out: np.ndarray
) -> None:
    last = -1
    ready = pairs = threes = close = 0  # sets of seats, which all turns of a game share
    for turn, row in enumerate(games):
        game, seat, seen = states[row], seats[turn], out[turn]
        untouched = game.playing & ~game.touched
        if row != last:
            last, ready, pairs, threes, close = row, 0, 0, 0, 0
            for other in each(untouched):
                twice, thrice = sets_held(game.hands[other])
                ready |= has(game.options[other], TOUCH) << other
                pairs |= (twice != 0) << other
                threes |= (thrice != 0) << other
                close |= (thrice & ranks_held(game.hands[right_of(game, other)]) != 0) << other
        size, others = count(game.playing), untouched ^ 1 << seat
        seen[_AT.opponent + kinds[row]] = 1
        seen[_AT.size + min(size - 3, 4)] = 1
        seen[_AT.size + 4] = 4 / size
        seen[_AT.time] = game.free_pace
        seen[_AT.time + 1] = game.tick / (game.tick + 4)
        seen[_AT.time + 2] = game.tick / TICKS_IN_A_DEAL
        seen[_AT.noses] = game.touched != 0
        seen[_AT.noses + 1] = count(game.touched) / (count(game.touched) + 3)
        seen[_AT.ready], seen[_AT.ready + 1] = others & ready != 0, count(others & ready) > 1
        unaware = count(others & ~ready)
        seen[_AT.unaware + min(unaware, 4)] = 1
        seen[_AT.unaware + 4] = 1 / (1 + unaware)
        seen[_AT.may_touch] = has(ready, seat)
        for index, rivals in enumerate((pairs, threes, close)):
            seen[_AT.rivals + index] = 2 * count(others & rivals) / (count(others & rivals) + 2)
        _describe_hand(game, seat, seen)


@kernel
def _describe_hand(game: State, seat: int, seen: np.ndarray) -> None:
    hand = game.hands[seat]
    twice, thrice = sets_held(hand)
    seen[_AT.shape], seen[_AT.shape + 1] = twice != 0, count(twice) == 2
    seen[_AT.shape + 2], seen[_AT.shape + 3] = thrice != 0, count(hand) == 3
    seen[_AT.shape + 4] = game.gaps[right_of(game, seat)] >= 0

    # A rank is blocked if a seat that has touched holds a card of it, or another seat two.
    blocked, farthest, next_to, least = True, 0, False, 4 * TICKS_IN_A_DEAL
    for rank in each(twice):
        stuck, far, steps, other = False, 0, 0, right_of(game, seat)
        next_to |= game.hands[other] & ONE_RANK << rank != 0
        while other != seat:
            held = count(game.hands[other] & ONE_RANK << rank)
            steps += 1 - has(game.touched, other)
            stuck |= held + has(game.touched, other) * held > 1
            far = steps if held else far
            other = right_of(game, other)
        if not stuck and (blocked or far < farthest):
            blocked, farthest = False, far
    seen[_AT.chase], seen[_AT.chase + 3] = blocked, next_to
    seen[_AT.chase + 1], seen[_AT.chase + 2] = farthest / 6, (not blocked) * 2 / (1 + farthest)

    for other in each(game.playing ^ 1 << seat):
        least = min(least, game.set_totals[other])
    lead = game.set_totals[seat] - least
    seen[_AT.lead] = lead / (abs(lead) + 10) * game.tick / TICKS_IN_A_DEAL
