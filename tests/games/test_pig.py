from unicodedata import normalize

import numpy as np
import pytest

from pigpen import InputError
from pigpen.envs.batch.engine import Engine
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.pig.deals import hand_out
from pigpen.games.pig.state import DRAW, LOOK, PASS_CARD, TOUCH, WAIT

PIG = get_game("pig")
ACE, KING, QUEEN, JACK = range(4)
ALL_FOURS = [[rank + 13 * suit for suit in range(4)] for rank in range(4)]
# Seat 0 holds the aces, and the others a pair and two single cards.
ONE_FOUR = [ALL_FOURS[0], [1, 14, 2, 3], [15, 28, 27, 16], [29, 42, 40, 41]]
MANY = 20_000


def dealt(hands=ONE_FOUR, people=(), **options):
    return Match(PIG, PIG.rules.parse(options), 0, {"hands": hands}, people)


def tick(match, moves=None):
    """Seats with no move given look. Returns what a spectator then sees."""
    match.step(dict.fromkeys(match.acting, LOOK) | (moves or {}))
    return match.view(None)


def many(hands=ONE_FOUR, **options):
    """The same first deal under many seeds."""
    engine = Engine(PIG, PIG.rules.parse(options), MANY)
    engine.reset(engine.all_rows(), 0, None)
    engine.states["deck"][:, :16] = np.ravel(hands)
    for state in engine.states:
        hand_out(state)
    return engine


def tick_all(engine, moves):
    engine.states["moves"][:, : len(moves)] = moves
    engine.advance(engine.all_rows(), 0, engine.zero_rewards())
    return engine.states


def shares(sets):
    """How often each of four seats is in these sets."""
    return (sets[:, None] >> np.arange(4) & 1).mean(axis=0)


def about(expected):
    return pytest.approx(expected, abs=4 * 0.5 / MANY**0.5)


def test_the_deck_is_cut_to_the_table():
    hands = Match(PIG, PIG.rules.parse({"players": 5}), 0).view(None)["hands"]
    assert sorted(card % 13 for hand in hands for card in hand) == sorted([0, 1, 2, 3, 4] * 4)


def test_four_of_a_kind_from_the_deal_may_touch_at_once():
    match = dealt()
    assert [match.allowed(seat, TOUCH) for seat in range(4)] == [True, False, False, False]
    tick(match, {0: TOUCH})
    assert match.observe(0, "table")[1].nonzero()[0].tolist() == [LOOK]


def test_touching_needs_no_ready_hands():
    match = dealt(pace="free", speed=1e-9)
    assert match.observe(0, "table")[1].nonzero()[0].tolist() == [LOOK, TOUCH]


def test_cards_skip_a_touched_seat():
    seen = tick(dealt(), {0: TOUCH, 1: QUEEN, 2: JACK, 3: KING})
    assert seen["hands"] == [ALL_FOURS[0], [1, 3, 14, 40], [2, 15, 27, 28], [16, 29, 41, 42]]


def test_the_last_seat_loses_and_the_last_rank_leaves():
    match = dealt(ALL_FOURS)
    dealer = match.view(0)["dealer"]
    out = (dealer + 1) % 4
    seen = tick(match, {seat: TOUCH for seat in range(4) if seat != out})
    assert (seen["deal"], seen["dealer"], seen["hands"][out]) == (1, (dealer + 2) % 4, [])
    assert {card % 13 for hand in seen["hands"] for card in hand} == {ACE, KING, QUEEN}
    assert match.rewards[:4] == pytest.approx([-1 if seat == out else 1 / 3 for seat in range(4)])


@pytest.mark.parametrize(
    ("word", "losses"),
    [
        *[("", 1), ("PIG", 4), ("DONKEY", 7), ("A" * 12, 13), ("सूअर", 4), ("หมู", 3)],
        *[(normalize("NFD", word), len(word) + 1) for word in ("É" * 12, "ブタ", "돼지")],
    ],
)
def test_which_loss_puts_a_seat_out(word, losses):
    match = dealt(ALL_FOURS, word=word)
    for _ in range(losses):
        assert 3 in match.playing
        PIG.fix_deal(match.states, {"hands": ALL_FOURS})
        seen = tick(match, {0: TOUCH, 1: TOUCH, 2: TOUCH})
    assert (seen["seats"], seen["losses"]) == ([0, 1, 2], [0, 0, 0, losses])


def test_the_last_two_both_win():
    seen = tick(dealt(ALL_FOURS[:3], players=3), {0: TOUCH, 2: TOUCH})
    assert (seen["over"], seen["truncated"], seen["winners"]) == (True, False, [0, 2])


def test_no_seat_is_favoured_when_all_touch_at_once():
    assert shares(1 << tick_all(many(ALL_FOURS), [TOUCH] * 4)["last_loser"]) == about([0.25] * 4)


def test_only_those_who_touched_last_can_lose_a_tie():
    engine = many(notice_looking=1)
    tick_all(engine, [TOUCH, LOOK, LOOK, LOOK])
    losers = tick_all(engine, [LOOK, TOUCH, TOUCH, TOUCH])["last_loser"]
    assert shares(1 << losers) == about([0, 1 / 3, 1 / 3, 1 / 3])


def test_the_first_dealer_is_drawn_at_random():
    assert shares(1 << many().states["dealer"]) == about([0.25] * 4)


def test_looking_passes_any_card_alike():
    passed = tick_all(many(), [LOOK] * 4)["last_passed"][:, 1]
    assert [np.mean(passed == card) for card in ONE_FOUR[1]] == about([0.25] * 4)


def test_chances_of_noticing():
    one_nose = tick_all(many(notice_busy=[0, 0, 0.25, 0.1]), [TOUCH, LOOK, QUEEN, JACK])
    assert shares(one_nose["noticed"]) == about([0, 0.5, 0.25, 0.1])
    assert np.mean(one_nose["noticed"] & 0b110 == 0b110) == about(0.5 * 0.25)
    two_noses = tick_all(many(ALL_FOURS), [TOUCH, TOUCH, LOOK, JACK])
    assert shares(two_noses["noticed"]) == about([0, 0, 1 - 0.5**2, 1 - 0.75**2])


def test_speed_is_the_chance_of_ready_hands():
    speeds = [0.1, 0.7, 0.7, 1]
    assert shares(many(pace="free", speed=speeds).states["can_pass"]) == about(speeds)


def test_at_free_pace_one_card_waits_and_a_touched_seat_slides_it_on():
    match = dealt(pace="free", speed=1, people=[1, 2], notice_looking=0)
    assert tick(match, {0: TOUCH, 1: WAIT, 2: WAIT})["gaps"] == [False, False, False, True]
    assert tick(match, {1: WAIT, 2: WAIT})["gaps"] == [True, False, False, False]
    assert not match.allowed(1, DRAW)  # It still holds four.
    assert tick(match, {1: KING, 2: WAIT})["gaps"] == [True, True, False, False]
    assert tick(match, {1: DRAW, 2: WAIT})["hand_sizes"] == [4, 4, 4, 3]


def test_after_200_ticks_a_deal_is_void_and_the_next_dealer_deals():
    match = dealt(time_up="void")
    dealer = match.view(0)["dealer"]
    assert [tick(match)["deal"] for _ in range(200)] == [0] * 199 + [1]
    seen = match.view(0)
    assert (seen["losses"], seen["dealer"]) == ([0] * 4, (dealer + 1) % 4)
    assert seen["events"][-1]["loser"] is None
    assert not match.rewards.any()


def test_after_200_ticks_with_a_nose_touched_any_untouched_seat_may_lose():
    engine = many(notice_looking=0)
    engine.states["tick"] = 199
    losers = tick_all(engine, [TOUCH, LOOK, LOOK, LOOK])["last_loser"]
    assert shares(1 << losers) == about([0, 1 / 3, 1 / 3, 1 / 3])


def test_truncation_shares_the_wins_among_those_still_in():
    engine = many(ALL_FOURS, max_cycles=1)
    tick_all(engine, [TOUCH, TOUCH, TOUCH, LOOK])
    assert engine.win_shares()[0, :4] == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0])


def test_a_person_sees_a_nose_and_may_touch_at_once():
    match = dealt(people=[2], notice_looking=0, notice_busy=0)
    tick(match, {0: TOUCH, 2: QUEEN})
    assert [match.view(seat)["touched"] for seat in (1, 2)] == [[], [0]]
    assert [match.allowed(seat, TOUCH) for seat in (1, 2)] == [False, True]


def test_cards_wait_for_a_person_while_noticing_and_touching_go_on():
    match = dealt(people=[2], notice_looking=1)
    assert tick(match, {0: TOUCH, 2: WAIT})["hands"] == [sorted(hand) for hand in ONE_FOUR]
    assert tick(match, {1: TOUCH, 2: WAIT, 3: TOUCH})["losses"] == [0, 0, 1, 0]


def test_only_a_person_may_wait_or_pass_a_particular_card():
    match = dealt(people=[1])
    assert [match.allowed(seat, WAIT) for seat in (1, 2)] == [True, False]
    assert [match.allowed(1, PASS_CARD + card) for card in (14, 15, 52, 110)] == [1, 0, 0, 0]
    assert not match.allowed(2, PASS_CARD + 15)
    assert 14 in tick(match, {1: PASS_CARD + 14})["hands"][2]


def test_a_game_with_a_person_has_no_limits_until_the_person_is_out():
    match = dealt(ALL_FOURS, people=[3], max_cycles=5)
    assert [tick(match, {3: WAIT})["deal"] for _ in range(250)] == [0] * 250
    tick(match, {0: TOUCH, 1: TOUCH, 2: TOUCH})
    assert [tick(match)["truncated"] for _ in range(5)] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 2}, "from 3 to 13"),
        ({"players": 14}, "from 3 to 13"),
        ({"word": "A" * 13}, "up to 12 letters"),
        ({"word": "P1G"}, "letters"),
        ({"word": "\u0301A"}, "letters"),
        ({"word": "A" + "\u0301" * 1000}, "letters"),
        ({"pace": "slow"}, "'together' or 'free'"),
        ({"notice_looking": 1.5}, "probability from 0 to 1"),
        ({"notice_busy": [0.1, 0.1, -0.1, 0.1]}, "probability from 0 to 1"),
        ({"notice_busy": float("nan")}, "probability from 0 to 1"),
        ({"notice_busy": "often"}, "probability from 0 to 1"),
        ({"speed": 0}, "above 0"),
        ({"speed": [1, 1, 0, 1]}, "above 0"),
        ({"speed": [0.5, 0.5]}, "one for each of the 4 seats, not 2"),
        ({"speed": []}, "one for each of the 4 seats, not 0"),
        ({"max_cycles": 0}, "from 1 to"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message) as refusal:
        PIG.rules.parse(options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("hands", "message"),
    [
        (ALL_FOURS[:3], "4 lists of four"),
        (list(range(16)), "4 lists of four"),
        ([*ALL_FOURS[:3], [3, 16, 29, 29]], "repeats card 29"),
        ([*ALL_FOURS[:3], [4, 17, 30, 43]], "card 4, which is not in the deck"),
        ([*ALL_FOURS[:3], "JJJJ"], "list of card ids"),
    ],
)
def test_bad_deals(hands, message):
    with pytest.raises(InputError, match=message):
        dealt(hands)
