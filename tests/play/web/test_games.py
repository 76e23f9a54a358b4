"""Games as the server plays them: what opens, who sits down, and what the page is told."""

import json

import numpy as np
import pytest

import pigpen
from pigpen.agents.catalog import built_in_cpus
from pigpen.envs.registry import get_game
from pigpen.envs.replay import load_replay, parse_replay, replay_json, replay_steps
from pigpen.play.levels import cpu_name, levels_of
from pigpen.play.web import rooms
from tests.play.helpers import FIXTURES, cpu_game, play_until, write_cpu
from tests.play.web.helpers import Tab, table


def offer(client, game, **rules):
    return client.post("offer", json={"game": game, "rules": rules or None}).json()


def agents(offered):
    return {agent["name"]: agent for agent in offered["agents"]}


def test_the_page_opens_on_standard_and_on_free_pace(connect):
    client = connect()
    opening = client.post("opening", json={}).json()
    assert (opening["game"], opening["replay"], opening["id"]) == ("buta", False, None)
    buta = offer(client, "buta")["rules"]
    assert (buta["match"], buta["hand"], buta["players"]) == ("suit_or_rank", False, 4)
    assert offer(client, "pig")["rules"]["pace"] == "free"


@pytest.mark.parametrize(("name", "rules"), [("buta", {"preset": "hand"}), ("pig", {"players": 5})])
def test_every_built_in_cpu_that_fits_is_listed_and_the_default_is_seated(connect, name, rules):
    client, (game, chosen) = connect(), table(name, **rules)
    assert list(agents(offer(client, name, **rules))) == list(built_in_cpus(game, chosen))
    seats = Tab.open(client, name, rules=rules).state["cpus"]
    assert seats == [None] + [cpu_name(levels_of(game)["normal"])] * (chosen.players - 1)


def test_given_files_set_the_table_of_their_game_and_take_turns_in_the_seats(connect, tmp_path):
    pig = write_cpu(tmp_path / "pig.onnx", "pig", {"players": 6, "word": "HOG"})
    buta = write_cpu(tmp_path / "buta.onnx", "buta", {"players": 2, "jokers": 2})
    client = connect(cpus=[pigpen.load_agent(name) for name in (pig, buta, "watcher")])
    assert client.post("opening", json={}).json()["game"] == "pig"
    state = Tab.open(client, "pig").state
    assert state["rules"]["word"] == "HOG"
    assert state["cpus"] == [None, str(pig), "watcher", str(pig), "watcher", str(pig)]
    assert Tab.open(client, "buta").state["cpus"] == [None, str(buta)]


def test_the_command_lines_level_is_for_its_own_game_and_its_agents(connect):
    game, chosen = table("buta", players=2)
    client = connect(game, chosen, [pigpen.load_agent("tips")], level=levels_of(game)["easy"])
    assert Tab.open(client, "buta").state["cpus"] == [None, "level:strength=0.25,model=tips"]
    assert Tab.open(client, "pig").state["cpus"][1] == "balanced"
    offered = agents(offer(client, "buta"))
    assert (offered["tips"]["levels"]["hard"], offered["flip"]["levels"]) == ("tips", {})


@pytest.mark.parametrize("name", ["strength=0.3,model=tips", "strength=0.25,model=os:getcwd"])
def test_the_page_can_name_only_a_listed_agent_at_one_of_the_levels(connect, name):
    tab = Tab.open(connect(), "buta")
    assert "unknown agent" in tab.send("swap", seat=1, cpu=f"level:{name}").json()["error"]


def test_saved_agents_are_listed_as_they_come_and_marked_by_table(connect, agent_folder):
    client = connect()
    assert "duel" not in agents(offer(client, "buta"))
    write_cpu(agent_folder / "duel.onnx", "buta", {"players": 2})
    (agent_folder / "damaged.onnx").write_text("oink")
    assert not agents(offer(client, "buta", players=2))["duel"]["untrained"]
    assert not agents(offer(client, "buta", preset="standard"))["duel"]["untrained"]
    elsewhere = agents(offer(client, "buta", players=3))
    assert elsewhere["duel"]["untrained"]
    assert not elsewhere["safe"]["untrained"]
    assert "damaged" not in elsewhere
    assert "duel" not in agents(offer(client, "pig"))


def test_a_swapped_cpu_plays_from_the_next_turn(connect):
    tab = Tab.open(connect(*table("buta", players=2), seed=3), "buta", cpus=[None, "flip"])
    tab.play_until(lambda view: view["counts"][1] > 8 and view["mover"] == 1)
    assert tab.send("swap", seat=1, cpu="safe").json()["cpus"] == [None, "safe"]
    assert tab.step()["view"]["events"][0]["type"] == "play"
    assert tab.send("swap", seat=0, cpu="safe").json() == {"error": "seat 0 is yours"}


def test_the_coach_gives_the_agents_chances_for_the_players_moves_only(connect):
    tab = Tab.open(connect(*table("buta", players=2), seed=3), "buta", cpus=[None, "flip"])
    view = tab.play_until(lambda view: view["mover"] == 0 and len(view["hand"]) > 5)
    moves = tab.ask("advice", "safe")["advice"]["moves"]
    safe = set(view["hand"]) - set(view["matching"])
    assert {move["action"]: move["chance"] for move in moves} == pytest.approx(
        {action: (action in safe) / len(safe) for action in [*view["hand"], 54]}
    )
    tab.step(move="play", which=min(safe))
    assert tab.ask("advice", "safe") == {"advice": None}


class Counter:
    """Flips, and fails if it is shown turns that it has no memory of."""

    def reset(self, rows):
        self.tail = None

    def act(self, observations, masks):
        tail = pigpen.decode("buta", observations, memory="seen")["tail_size"].max()
        assert self.tail in (None, tail + 2)
        self.tail = tail
        return np.full(len(masks), 54)


def test_two_games_do_not_share_an_agents_memory(connect):
    client = connect(*table("buta", players=2), [pigpen.load_agent(Counter(), "buta")])
    tabs = [Tab.open(client, "buta"), Tab.open(client, "buta")]
    for left in 40, 20:
        for tab in tabs:
            assert tab.play_until(lambda view, left=left: view["tail_size"] == left)
    assert "cannot coach" in tab.ask("advice", "Counter")["error"]


def test_a_coach_that_observes_the_recent_moves_picks_but_does_not_estimate(connect):
    def flips(observation, mask):
        return 54

    flips.memory = "recent"
    tab = Tab.open(connect(*table("buta", players=2), [pigpen.load_agent(flips, "buta")]), "buta")
    tab.play_until(lambda view: view["mover"] == 0)
    assert tab.ask("advice", "flips")["advice"]["moves"][-1]["chance"] == 1
    answer = tab.ask("move_values", "flips")
    assert "flips gives no win chances" in answer["error"]


def test_a_swap_leaves_the_memories_of_the_other_seats(connect):
    resets = []

    class Forgetful:
        def reset(self, rows):
            resets.append(rows.tolist())

        def act(self, observations, masks):
            return np.full(len(masks), 54)

    tab = Tab.open(connect(*table("buta"), [pigpen.load_agent(Forgetful(), "buta")]), "buta")
    tab.play_until(lambda view: view["turn"] == 6)
    resets.clear()
    tab.send("swap", seat=1, cpu="safe")
    tab.play_until(lambda view: view["turn"] == 10)
    assert resets == []
    tab.send("swap", seat=2, cpu="Forgetful")
    tab.play_until()
    names = json.loads(tab.send("replay").json()["text"])["agents"]
    assert names == [None, "Forgetful, then safe", "Forgetful", "Forgetful"]


def test_a_failing_agent_is_named_and_can_be_replaced(connect):
    def broken(observation, mask):
        raise RuntimeError("oink")

    client = connect(*table("buta", players=2), [pigpen.load_agent(broken, "buta")])
    tab = Tab.open(client, "buta")
    tab.play_until(lambda view: view["mover"] == 1)
    assert "'broken' raised" in tab.send("step", step=tab.state["step"]).json()["error"]
    tab.send("swap", seat=1, cpu="flip")
    assert tab.play_until()["over"]


def test_a_persons_hands_are_always_ready(connect):
    tab = Tab.open(connect(), "pig", rules={"pace": "free", "speed": 0.01}, cpus=["greedy"] * 4)
    assert all(tab.step(move="wait")["view"]["can_pass"] for _ in range(10))
    assert tab.state["rules"]["speed"] == 0.01


def test_a_model_fits_the_replay_of_a_game_at_its_own_table(connect, agent_folder):
    write_cpu(agent_folder / "mine.onnx", "pig", {"pace": "free", "word": "PIG"})
    tab = Tab.open(connect(), "pig", rules={"pace": "free", "word": "HOG"})
    tab.send("give_up")
    record = parse_replay(json.loads(tab.send("replay").json()["text"]))
    rules = rooms.ReplayRoom(record).state()["rules"]
    assert not agents(offer(connect(), "pig", **rules))["mine"]["untrained"]


def test_a_person_who_touches_at_the_first_paw_never_loses():
    game, rules = table("pig", players=3)
    ties, rng = 0, np.random.default_rng(0)
    for seed in range(60):
        room = rooms.LiveRoom(game, rules, [None, *[pigpen.load_agent("greedy")] * 2], seed)
        for _ in range(2000):
            if (view := room.state()["view"])["over"]:
                break
            if view["can_pass"] and not view["can_touch"]:
                room.play("pass", int(rng.choice(view["hand"])))
            else:
                room.play("touch" if view["can_touch"] else "wait", 0)
        end = room.state()["history"]["recent"][-1]["events"][-1]
        assert 0 in view["winners"]
        assert (
            set(end["touches"][0]) == set(end["first"]) <= {four["seat"] for four in end["fours"]}
        )
        ties += {0, end["loser"]} <= set(end["touches"][-1])
    assert ties > 5
    assert json.loads(room.replay())["env_id"] == "pigpen/pig-v1"


def test_an_old_replay_of_pig_keeps_its_rule_for_ties_to_itself():
    state = rooms.ReplayRoom(load_replay(FIXTURES / "pig-1.json")).state()
    assert (state["env_id"], state["history"]["people_win_ties"]) == ("pigpen/pig-v1", False)
    assert "people_win_ties" not in state["rules"]


def test_skipping_calling_a_draw_and_reviewing_wait_for_their_time(connect):
    tab = Tab.open(connect(), "buta")
    refusals = {"skip": "still in the game", "call_draw": "stalled", "review": "not over"}
    for route, message in refusals.items():
        assert message in tab.send(route).json()["error"]
    assert tab.send("look").json() == tab.state


def test_a_match_that_a_person_has_left_is_skipped_to_its_winners():
    game, rules = table("pig", players=5, max_cycles=3)
    room = rooms.LiveRoom(game, rules, [None, *[pigpen.load_agent("greedy")] * 4], seed=0)
    while 0 in room.match.playing:
        view = room.state()["view"]
        room.play(*("pass", view["hand"][view["tick"] % 4]) if view["can_pass"] else ("wait", 0))
    while not room.finished:
        room.skip()
    state = room.state()
    assert (len(state["view"]["winners"]), len(state["history"]["gone_out"])) == (2, 3)


def test_a_repeated_request_opens_one_game(connect):
    client = connect()
    first, again, other = (Tab.open(client, "buta", token=token).key for token in "aab")
    assert first == again != other


def test_a_seed_fixes_the_series_of_games(connect):
    def seeds(client):
        tabs = [Tab.open(client, "buta", watch=True) for _ in range(2)]
        return [json.loads(tab.send("replay").json()["text"])["seed"] for tab in tabs]

    first = seeds(connect(seed=7))
    assert first == seeds(connect(seed=7))
    assert first[0] == "7" != first[1]


def test_a_game_stops_while_it_still_fits_a_replay(connect, monkeypatch, tmp_path):
    monkeypatch.setattr(rooms, "MAX_MOVES", 10)
    tab = Tab.open(connect(*table("pig", word="PIG")), "pig")
    assert not tab.play_until()["over"]
    (tmp_path / "game.json").write_text(tab.send("replay").json()["text"])
    assert len(load_replay(tmp_path / "game.json").moves) == 8


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_replay_can_be_sought_both_ways(connect, game):
    record = play_until(cpu_game(game)).record
    views = [rooms.browser_part(get_game(game)).view(match, None) for match in replay_steps(record)]
    client = connect(get_game(game), replay=record)
    key = client.post("open_replay", json={}).json()["key"]
    tab = Tab(lambda route, message: client.post(route, json=message), key)
    assert tab.step()["view"] == views[1]
    for step in len(views) - 1, 3, 0:
        assert tab.send("seek", step=step).json()["view"] == views[step]
    assert tab.send("seek", step=len(views)).status_code == 400
    assert tab.send("swap", seat=1, cpu="random").status_code == 400
    assert tab.send("replay").json()["text"] == replay_json(record)
