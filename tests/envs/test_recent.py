"""The memory level "recent": one seat's stream of observations loses nothing."""

from collections import Counter

import gymnasium
import numpy as np
import pytest

import pigpen
from pigpen.envs.match import Match


class Counting:
    """Rebuilds what "perfect" shows from the moves alone, with cards named by id or by suit."""

    def __init__(self):
        self.shown, self.pile = Counter(), Counter()
        self.hands = [Counter() for _ in range(5)]

    def follow(self, fields, cards):
        moves = (fields[f"recent_{part}"] for part in ("seats", "flipped", "took"))
        for card, seat, flipped, took in zip(cards, *moves, strict=True):
            if not seat:
                break
            hand = self.hands[seat - 1]
            self.shown[card] += flipped
            hand[card] -= 1 - flipped
            self.pile[card] += 1
            if card >= 52:
                self.pile += hand
                hand.clear()
            elif took:
                hand += self.pile
                self.pile.clear()

    def rows(self, size):
        places = self.shown, self.pile, *self.hands
        return np.array([[place[card] for card in range(size)] for place in places])


def streams(recent, perfect):
    """Each turn of the first 16 games, as its seat's counter and its fields at both levels."""
    counters, rng = {}, np.random.default_rng(0)
    steps, running = [batch.reset(seed=0) for batch in (recent, perfect)], np.ones(16, bool)
    while running.any():
        both = [pigpen.decode("buta", step.observations) for step in steps]
        for game in running.nonzero()[0]:
            counter = counters.setdefault((game, steps[0].seats[game]), Counting())
            yield counter, *({name: rows[game] for name, rows in one.items()} for one in both)
        actions = (steps[0].masks * rng.random(steps[0].masks.shape)).argmax(axis=1)
        steps = [batch.step(actions) for batch in (recent, perfect)]
        running &= ~steps[0].done


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("after_take", ["next", "again"])
@pytest.mark.parametrize("encoding", ["cards", "suits"])
def test_a_seat_can_rebuild_perfect_memory(players, after_take, encoding):
    table = {"players": players, "after_take": after_take, "ranks": 4, "encoding": encoding}
    table |= {"jokers": 2} if encoding == "cards" else {"match": "suit"}
    batches = (pigpen.make_batch("buta", 16, memory=one, **table) for one in ("recent", "perfect"))
    for counter, recent, perfect in streams(*batches):
        if encoding == "cards":
            counter.follow(recent, recent["recent_cards"])
            hands = perfect["holder"] == np.arange(1, 6)[:, None]
            wanted = np.vstack([perfect["seen"], perfect["pile"], hands])
        else:
            counter.follow(recent, recent["recent_suits"].reshape(-1, 4).argmax(axis=1))
            hands = np.vstack([perfect["hand"], perfect["held"].reshape(4, 4)])
            wanted = np.vstack([4 - perfect["tail"], perfect["pile"], hands])
        assert np.array_equal(counter.rows(wanted.shape[1]), wanted)


def test_the_longest_gap_between_two_turns_fits():
    """The tail begins with the spades, so each other seat takes the pile and goes again."""
    game = pigpen.make_batch("buta", 1).config.game
    table = game.rules.parse({"players": 5, "after_take": "again", "match": "suit"})
    match = Match(game, table, deal={"tail": range(52), "first": 0})
    for _ in range(9):
        match.step({match.acting[0]: 54})
    fields = pigpen.decode("buta", match.observe(0, "recent")[0])
    assert match.acting == [0]
    assert fields["recent_seats"].tolist() == [1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert fields["recent_cards"].tolist() == fields["newly_seen"].nonzero()[0].tolist()
    assert fields["recent_took"].tolist() == [0, 1, 0, 1, 0, 1, 0, 1, 0]


def test_no_forced_turn_of_a_learner_or_an_opponent_is_skipped():
    class Opponent:
        memory, flips = "recent", 0

        def act(self, observations, masks):
            self.flips += pigpen.decode("buta", observations)["newly_seen"].sum()
            return np.full(len(masks), 54)

    opponent, options = Opponent(), {"preset": "standard", "players": 2, "skip_forced": True}
    env = gymnasium.make("pigpen/buta-v1", memory="recent", opponents=opponent, **options)
    assert env.unwrapped.config.encoding == "cards"
    env.reset(seed=0, options={"first": 0})
    seen = [env.step(54)[0] for _ in range(26)]
    assert pigpen.decode("buta", np.array(seen))["newly_seen"].sum(axis=0).tolist()[:52] == [1] * 52
    assert opponent.flips == 51
