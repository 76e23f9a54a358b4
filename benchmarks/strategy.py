"""Measures the rulebook's six tips and the champions' habits, and rewrites docs/strategy.md.

Run `python -m benchmarks.strategy`. With `--keep FOLDER`, a solution of the full deck, it measures
perfect play instead. Intervals are 95%, taken over games.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import pigpen
from pigpen.arena.stats.intervals import Rate
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.games.buta.rules import FLIP, matching
from pigpen.games.cards import CARDS, members
from pigpen.games.pig.state import LOOK, TOUCH
from pigpen.solver.buta.suit_count.layout import rounding_error
from pigpen.solver.buta.values import move_values

# The page explains this agent's habits, so it is a frozen one.
BUTA_CHAMPION = "champion-v2"
PAGE = Path(__file__).parents[1] / "docs" / "strategy.md"
SEED = 2
# The batches get a seed of their own, far from those that the arena and training use.
DEALS_SEED = SEED << 32
STAGES = {"52 to 27": (27, 52), "26 to 7": (7, 26), "6 to 1": (1, 6)}  # cards in the tail
# MATCHES[a, b] says whether b takes the pile when it is played on a.
MATCHES = np.array([np.isin(range(CARDS), members(matching(card, 1))) for card in range(CARDS)])

Turns = dict[str, np.ndarray]


def record(game: str, agent: str, games: int, **rules: Any) -> Turns:
    """Every turn of a table of one agent: its fields, `game`, `action`, `mask` and `won`."""
    player = pigpen.load_agent(agent, game, seed=SEED)
    memory = player.game.layout.memories[-1]
    batch = pigpen.make_batch(game, games, memory=memory, reward="win", encoding="cards", **rules)
    step, running, parts = batch.reset(seed=DEALS_SEED), np.ones(games, bool), defaultdict(list)
    won = np.zeros((games, batch.players))
    while running.any():
        # Games that have ended start again, and are given any legal action.
        actions, live = step.masks.argmax(axis=1), running[step.games]
        actions[live] = player.act(step.observations[live], step.masks[live])
        columns = step.games, step.seats, step.observations, step.masks, actions
        for name, column in zip(("game", "seat", "raw", "mask", "action"), columns, strict=True):
            parts[name].append(column[live])
        step = batch.step(actions)
        won[running] += step.rewards[running]
        running &= ~step.done
    turns = {name: np.concatenate(part) for name, part in parts.items()}
    turns["won"] = (won[turns["game"], turns["seat"]] + 1 / batch.players).clip(0, 1)
    return turns | player.game.layout.split(turns["raw"], memory)


def rate(turns: Turns, hits: np.ndarray, among: np.ndarray) -> str:
    """The mean of `hits` over the turns `among`, or a dash if there are too few of those."""
    if among.sum() < 30:
        return "–"
    games = turns["game"]
    share = Rate.of(np.bincount(games, hits * among), np.bincount(games, among))
    return f"{share.value:.1%} ± {100 * share.margin():.1f}"


def by_stage(turns: Turns, title: str, hits: np.ndarray, among: np.ndarray) -> list[str]:
    tail = turns["tail_size"]
    return [title, *(rate(turns, hits, among & within(tail, stage)) for stage in STAGES.values())]


def within(values: np.ndarray, span: tuple[int, int]) -> np.ndarray:
    lowest, highest = span
    return (lowest <= values) & (values <= highest)


def positions_and_counting() -> Iterator[str]:
    batch = pigpen.make_batch("buta", 200_000, preset="standard")
    batch.reset(seed=DEALS_SEED)
    order = batch.engine.states["order"][:, :52]
    # Of the 51 other cards, 15 match the first.
    spread_by_chance = np.sqrt((15 / 51) * (36 / 51) / len(order))
    rates = MATCHES[order[:, :1], order[:, 1:]].mean(axis=0)
    yield (
        f"Over {len(order):,} deals, the 51 other positions match the first card {rates.min():.1%} "
        f"to {rates.max():.1%} of the time. Their spread is {100 * rates.std(ddof=1):.2f} points, "
        f"where chance alone gives {100 * spread_by_chance:.2f}."
    )
    turns = record("buta", "flip", 5000, preset="standard")
    tail = turns["tail_size"]
    counted = (_unseen(turns) * (turns["top"] @ MATCHES)).sum(axis=1) / tail
    matched = MATCHES[turns["top"].argmax(axis=1), order[turns["game"], 52 - tail]]
    rows = []
    fifths = np.digitize(counted, [0.2, 0.4, 0.6, 0.8])
    for fifth in range(5):
        among = (turns["pile_size"] > 0) & (fifths == fifth)
        rows.append([f"{counted[among].mean():.1%}", rate(turns, matched, among)])
    yield markdown_table(["Chance by counting", "Flips that matched"], rows)


def habits() -> Iterator[str]:
    rows = []
    for players in 2, 4:
        turns = record("buta", BUTA_CHAMPION, 1500, players=players)
        unsafe = (turns["top"] @ MATCHES).astype(bool)
        safe, card = (turns["hand"] == 1) & ~unsafe, turns["action"].clip(max=CARDS - 1)
        flips, could_shed = turns["action"] == FLIP, safe.any(axis=1)
        takes = ~flips & unsafe[np.arange(len(card)), card]
        sheds = ~flips & ~takes
        catches = np.where(safe, _unseen(turns) @ MATCHES.T.astype(np.float32), -1)
        as_tip_5 = catches[np.arange(len(card)), card] == catches.max(axis=1)
        following = turns["holder"] == 2  # the cards of the next seat
        traps = safe & (following @ (~MATCHES).T.astype(np.float32) == 0)
        chosen_trap = sheds & traps[np.arange(len(card)), card]
        is_real_choice = traps.any(axis=1) & (safe & ~traps).any(axis=1)
        for title, hits, among in (
            ("Flips, though it holds a safe card", flips, could_shed),
            ("Takes the pile on purpose, though it holds one", takes, could_shed),
            ("Sheds the card of tip 5, when it sheds", as_tip_5, sheds & (safe.sum(axis=1) > 3)),
            (
                "Leaves the next seat no safe card, when it can choose",
                chosen_trap,
                sheds & is_real_choice,
            ),
        ):
            rows.append([players, *by_stage(turns, title, hits, among)])
    yield markdown_table(
        ["Players", f"`{BUTA_CHAMPION}`", *(f"Tail {name}" for name in STAGES)], rows
    )


def stakes_and_jokers() -> Iterator[str]:
    rows = []
    for agent, preset in ("flip", "standard"), ("safe", "hand"):
        turns = record("buta", agent, 6000, preset=preset)
        risks = (turns["action"] == FLIP) & (turns["pile_size"] > 0)
        for title, among in (
            ("1 to 3", turns["pile_size"] <= 3),
            ("8 or more", turns["pile_size"] >= 8),
        ):
            rows.append([f"`{preset}`", *by_stage(turns, title, turns["won"], risks & among)])
    yield markdown_table(["Preset", "Pile", *(f"Tail {name}" for name in STAGES)], rows)
    rows = []
    for agent, preset in ("flip", "standard"), ("safe", "hand"):
        cells = []
        for jokers in 0, 2:
            turns = record("buta", agent, 6000, preset=preset, jokers=jokers)
            deficit = turns["counts"][:, 0] - turns["counts"][:, 1:4].min(axis=1)
            halfway = (turns["tail_size"] >= 24) & (turns["tail_size"] <= 27)
            cells.append(rate(turns, turns["won"], halfway & (deficit >= 10)))
        rows.append([f"`{preset}`", *cells])
    yield markdown_table(["Preset", "No jokers", "Two jokers"], rows)


def advice() -> Iterator[str]:
    champion = pigpen.load_agent(BUTA_CHAMPION, "buta")

    class Obedient:
        """The champion, held to tip 4."""

        memory = champion.memory

        def probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
            top = pigpen.decode("buta", observations, self.memory)["top"]
            allowed = masks.copy()
            allowed[:, :CARDS] &= ~(top @ MATCHES).astype(bool)
            allowed[:, FLIP] = ~allowed[:, :CARDS].any(axis=1)
            return champion.probabilities(observations, allowed)

    rows = []
    for name, agent, games in (
        ("`tips`", "tips", 100_000),
        (f"`{BUTA_CHAMPION}`, held to tip 4", Obedient(), 4000),
        (f"`{BUTA_CHAMPION}`", champion, 4000),
    ):
        results = (pigpen.evaluate(agent, "buta", "safe", games, SEED, players=n) for n in (2, 4))
        cells = (
            f"{r['win_rate']:.1%} ± {100 * (r['win_rate'] - r['win_rate_ci'][0]):.1f}"
            for r in results
        )
        rows.append([name, *cells])
    yield markdown_table(["Against `safe`", "2 players", "4 players"], rows)


def perfect_play(keep: str) -> Iterator[str]:
    games, rules = 1000, {"players": 2, "match": "suit", "suits": 4, "ranks": 13}
    solved = pigpen.solve(keep=keep, **rules)
    turns = record("buta", f"perfect:keep={keep}", games, **rules)
    openings = turns["tail_size"] == 52
    yield (
        f"The opener's share of the win is **{solved['value']['first']:.2%}**, with a rounding "
        f"error of at most {100 * solved['rounding_error']:.2f} points. Of {games:,} games between "
        f"perfect players, {rate(turns, np.isclose(turns['won'], 0.5), openings)} are drawn."
    )

    values = move_values(turns["raw"], keep)
    lost = np.nan_to_num(np.nanmax(values, axis=1, keepdims=True) - values, nan=np.inf)
    suits = np.arange(CARDS) // 13
    unsafe = (turns["top"] @ (suits[:, None] == suits)).astype(bool)
    safe = (turns["hand"] == 1) & ~unsafe
    could_shed = safe.any(axis=1)
    cost_of_shedding = np.where(safe, lost[:, :CARDS], np.inf).min(axis=1)
    must_not_shed = could_shed & (cost_of_shedding > rounding_error(52))
    catches = np.where(safe, _unseen(turns) @ (suits[:, None] == suits), -1)
    as_tip_5 = safe & (catches == catches.max(axis=1, keepdims=True))
    tip_5_fails = np.where(as_tip_5, lost[:, :CARDS], np.inf).min(axis=1) > rounding_error(52)
    tip_5_applies = could_shed & ~must_not_shed & (safe & ~as_tip_5).any(axis=1)
    flips = turns["action"] == FLIP
    rows = [
        by_stage(turns, title, hits, among)
        for title, hits, among in (
            ("Every safe card is a mistake, when it holds one", must_not_shed, could_shed),
            ("It then takes the pile on purpose, and does not flip", ~flips, must_not_shed),
            (
                "The win rate that the best safe card would then cost",
                np.where(must_not_shed, cost_of_shedding, 0),
                must_not_shed,
            ),
            ("Tip 5 picks a wrong suit, when shedding is right", tip_5_fails, tip_5_applies),
        )
    ]
    tail, held = turns["tail_size"], turns["counts"][:, 0]
    sizes = (f"{held[within(tail, stage)].mean():.1f}" for stage in STAGES.values())
    rows.append(["Cards in its hand, on average", *sizes])
    yield markdown_table(["Perfect play", *(f"Tail {name}" for name in STAGES)], rows)


def looking() -> Iterator[str]:
    rows = []
    for players in 4, 13:
        turns = record("pig", "champion", 16_000 // players, players=players)
        free = (turns["can_pass"] == 1) & (turns["mask"][:, TOUCH] == 0)
        free &= turns["ranks_in_play"].sum(axis=1) == players
        best, tick = turns["hand"].max(axis=1), turns["tick"]
        for title, most in ("No pair", 1), ("A pair", 2), ("Three of a kind", 3):
            spans = (0, 0), (1, 2), (3, 7), (8, 127)
            among = (free & (best == most) & within(tick, span) for span in spans)
            rows.append(
                [players, title, *(rate(turns, turns["action"] == LOOK, one) for one in among)]
            )
    yield markdown_table(["Players", "Hand", "Tick 0", "1 to 2", "3 to 7", "Later"], rows)


def _unseen(turns: Turns) -> np.ndarray:
    """1 for each card that is still in the tail. These games have no jokers."""
    return ((1 - turns["seen"]) * (np.arange(CARDS) < 52)).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep")
    if keep := parser.parse_args().keep:
        parts = {"perfect_play": perfect_play(keep)}
    else:
        measures = positions_and_counting, stakes_and_jokers, advice, habits, looking
        parts = {measure.__name__: measure() for measure in measures}
    for name, texts in parts.items():
        for number, text in enumerate(texts, 1):
            print(text, end="\n\n", flush=True)
            rewrite_section(PAGE, f"{name} {number}", f"\n{text}\n")


if __name__ == "__main__":
    main()
