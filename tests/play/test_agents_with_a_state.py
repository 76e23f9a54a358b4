"""What a CPU that remembers is shown in the front ends, which both play through `LiveGame`."""

import io
import threading
from collections import defaultdict

import numpy as np
import pettingzoo
import pytest
import torch

import pigpen
import pigpen.train
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.registry import get_game
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.pig.state import LOOK
from pigpen.play.buta.levels import LEVELS
from pigpen.play.levels import at_level, name_at_level
from pigpen.play.live_game import LiveGame
from pigpen.play.terminal.session import TerminalSession
from pigpen.play.web.messages import NewGame
from pigpen.play.web.store import GameStore
from tests.play.helpers import play_until

BUTA, PIG = get_game("buta"), get_game("pig")
SMALL = {"players": 3, "ranks": 4, "jokers": 2, "after_take": "again", "max_turns": 60}


class Recorder:
    """Keeps each row's observations, and chooses by all of them, so a wrong state changes play."""

    def __init__(self, memory="seen"):
        self.memory, self.streams = memory, defaultdict(list)

    def reset(self, rows):
        for row in rows.tolist():
            self.streams.pop(row, None)

    def act(self, observations, masks):
        actions = np.zeros(len(masks), int)
        for row in np.flatnonzero(masks.any(axis=1)).tolist():
            self.streams[row].append(observations[row].tolist())
            legal = np.flatnonzero(masks[row])
            actions[row] = legal[-1 - np.sum(self.streams[row]) % min(len(legal), 2)]
        return actions


def seated(game=BUTA, memory="seen"):
    return pigpen.load_agent(Recorder(memory), game.name)


def new_game(seats, seed=0, game=BUTA, rules=SMALL):
    return LiveGame(game, game.rules.parse(rules), seats, seed)


def in_the_environment(record, memory):
    """Each seat's observations when an environment, which has no people, plays the same moves."""
    rules = record.table.model_dump() | ({"max_turns": 9999} if record.game is BUTA else {})
    env = pettingzoo.make("aec", record.game.env_id, memory=memory, encoding="cards", **rules)
    env.reset(seed=record.seed)
    streams = defaultdict(list)
    for move in record.moves:
        name = env.agent_selection
        streams[env.possible_agents.index(name)].append(env.observe(name)["observation"].tolist())
        env.step(min(move, FLIP))
    return streams


@pytest.mark.parametrize("memory", ["table", "recent"])
def test_beside_a_person_each_seat_sees_what_an_environment_shows(memory):
    cpu = seated(memory=memory)
    live = new_game([None, cpu, cpu])
    while not live.match.over:
        first_left = FLIP_AT + live.match.view(0)["positions"][0]
        live.step(dict.fromkeys(live.people_to_move, first_left))
    wanted = in_the_environment(live.match.record, memory)
    assert cpu.policy.streams == {1: wanted[1], 2: wanted[2]}


def test_in_pig_it_sees_every_tick():
    cpu = seated(PIG)
    live = new_game([None, cpu, cpu], game=PIG, rules={"players": 3, "pace": "free"})
    for _ in range(8):
        live.step({0: LOOK})
    wanted = in_the_environment(live.match.record, "seen")
    assert cpu.policy.streams == {1: wanted[1], 2: wanted[2]}


def test_at_the_terminal_no_forced_turn_is_skipped_for_recent_even_without_a_state(monkeypatch):
    seen = []

    def flips(observation, mask):
        seen.append(observation.tolist())
        return FLIP

    flips.memory = "recent"
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 20))
    live = new_game([None, pigpen.load_agent(flips, "buta")], rules={"players": 2, "ranks": 3})
    TerminalSession(live).play()
    assert seen == in_the_environment(live.match.record, "recent")[1]


@pytest.mark.parametrize("memory", ["seen", "recent"])
def test_a_newcomer_is_shown_the_seats_earlier_turns(memory):
    cpu, safe = seated(memory=memory), pigpen.load_agent("safe", "buta")
    live = new_game([cpu, safe, safe])
    for turn, seat, agent in (6, 1, cpu), (9, 0, safe), (12, 0, cpu):
        play_until(live, lambda view, turn=turn: view["turn"] == turn)
        live.swap(seat, agent)
    wanted = in_the_environment(play_until(live).record, memory)
    assert cpu.policy.streams == {0: wanted[0], 1: wanted[1]}


def test_games_that_share_an_agent_play_as_if_each_had_its_own():
    shared = seated()
    games = [new_game([shared] * 3, seed) for seed in (0, 1)]
    while running := [live for live in games if not live.match.over]:
        for live in running:
            live.step({})
    for seed, live in enumerate(games):
        assert live.match.record.moves == play_until(new_game([seated()] * 3, seed)).record.moves


def test_a_step_that_another_cpu_spoils_is_not_seen_twice():
    cpu, broken = seated(PIG), pigpen.load_agent(lambda observation, mask: 1 / 0, "pig")
    live = new_game([cpu, cpu, broken], game=PIG, rules={"players": 3})
    with pytest.raises(pigpen.InputError, match="ZeroDivisionError"):
        live.step({})
    live.swap(2, pigpen.load_agent("greedy"))
    live.step({})
    assert [len(stream) for stream in cpu.policy.streams.values()] == [1, 1]


@pytest.mark.parametrize("level", [LEVELS["hard"], LEVELS["7"]], ids=["as it is", "weakened"])
@pytest.mark.parametrize("can_be_copied", [True, False])
def test_two_tabs_and_a_change_of_seats_in_the_browser(can_be_copied, level):
    cpu = seated(memory="recent")
    cpu.policy.lock = can_be_copied or threading.Lock()
    store = GameStore(BUTA, BUTA.rules.parse(SMALL), [cpu], seed=0, level=level)
    name = name_at_level(cpu.name, level)
    rooms = [store.room(store.open_game(NewGame(game="buta", watch=True))) for _ in range(2)]
    while running := [room for room in rooms if not room.finished]:
        for room in running:
            if room.step == 7:
                room.swap(1, store.roster.for_one_game(BUTA, room.table, name))
            room.play(None, 0)
    for record in (room.match.record for room in rooms):
        alone = new_game([at_level(seated(memory="recent"), level)] * 3, record.seed)
        assert record.moves == play_until(alone).record.moves


class Recurrent(torch.nn.Module):
    state_size = 8

    def __init__(self):
        super().__init__()
        self.cell = torch.nn.GRUCell(BUTA.layout.sizes["recent"], self.state_size)
        self.head = torch.nn.Linear(self.state_size, len(BUTA.actions))

    def forward(self, observations, state):
        state = self.cell(observations / 16, state)
        return 10 * self.head(state), None, state


@pytest.mark.slow
def test_an_exported_cpu_plays_in_the_browser_as_in_the_arena(tmp_path):
    torch.manual_seed(0)
    table, file = BUTA.rules.parse(SMALL | {"ranks": 8}), tmp_path / "cpu.onnx"
    pigpen.train.export(Recurrent(), file, game="buta", memory="recent", encoding="cards")
    cpu = pigpen.load_agent(file)
    store = GameStore(BUTA, table, [cpu], seed=0)
    rooms = [store.room(store.open_game(NewGame(game="buta", watch=True))) for _ in range(2)]
    while running := [room for room in rooms if not room.finished]:
        for room in running:
            if room.step % 10 == 9:
                room.swap(room.step % 3, store.roster.for_one_game(BUTA, table, cpu.name))
            room.play(None, 0)

    engine = Engine(BUTA, table, 2)
    engine.reset(engine.all_rows(), [room.match.record.seed for room in rooms], None)
    Lineup(BUTA, [cpu], np.zeros((2, 3))).play_out(engine)
    for room, state in zip(rooms, engine.states, strict=True):
        assert room.match.view(None) == BUTA.view(state, None)
