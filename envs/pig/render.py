"""A game of Pig as a spectator sees it, in words and as a picture."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from PIL import Image

from pigpen.core.text import graphemes
from pigpen.envs.adapters.pettingzoo_base import agent_names
from pigpen.envs.render import drawing
from pigpen.envs.render.drawing import Canvas, Point, card_names, counted, listed
from pigpen.envs.spec import View
from pigpen.games.pig.options import PigRules

_CENTRE = drawing.WIDTH / 2, (drawing.TOP + drawing.BOTTOM) / 2
_SEAT_WIDTH, _SEAT_HEIGHT = 150, 98  # With few players the seats are scaled up.
_MOST_NAMED = 3


def text(view: View, table: PigRules) -> str:
    names = agent_names(table.players)
    lines = [f"{progress(view).capitalize()}."]
    for seat, name in enumerate(names):
        hand = card_names(by_rank(view["hands"][seat]))
        gap = "(a card waits on its left)" if view["gaps"][seat] else ""
        parts = f"{name:<9}", letters(view, table, seat), f"{hand:<15}", remarks(view, seat), gap
        lines.append(f"  {'  '.join(filter(None, parts))}".rstrip())
    return "\n".join(lines + describe_events(view, table, names))


def picture(view: View, table: PigRules) -> Image.Image:
    names = agent_names(table.players)
    sentences = describe_events(view, table, names)
    if not sentences and view["touched"]:
        sentences = [f"{_some(view['touched'], names)} touched."]
    canvas = Canvas("Pig", f"pace: {view['pace']}", " ".join(sentences))
    canvas.text((_CENTRE[0], _CENTRE[1] - 12), progress(view), 22)
    canvas.text((_CENTRE[0], _CENTRE[1] + 16), "cards go clockwise", 14, drawing.FADED)
    scale = _seat_scale(table.players)
    across = (drawing.WIDTH - _SEAT_WIDTH * scale) / 2 - 14
    down = (drawing.BOTTOM - drawing.TOP - _SEAT_HEIGHT * scale) / 2 - 10
    # Every second spot lies between two seats.
    spots = _ring(2 * table.players, across, down)
    for seat, name in enumerate(names):
        _draw_seat(canvas, view, table, seat, name, _placed(spots[2 * seat]), scale)
        if view["gaps"][seat]:
            canvas.card(_placed(spots[2 * seat + 1], 0.5), None, 32)
    return canvas.finish()


def by_rank(cards: Iterable[int]) -> list[int]:
    return sorted(cards, key=lambda card: (card % 13, card))


def progress(view: View) -> str:
    if view["winners"]:
        return f"over after {counted(view['deal'], 'deal')}"
    return f"deal {view['deal'] + 1}, tick {view['tick'] + 1}"


def letters(view: View, table: PigRules, seat: int) -> str:
    """As much of the word as the seat has spelt, such as "P I _"."""
    lost, word = view["losses"][seat], graphemes(table.word)
    return " ".join(letter.upper() if at < lost else "_" for at, letter in enumerate(word))


def remarks(view: View, seat: int) -> str:
    if seat not in view["seats"]:
        return "out"
    if view["winners"]:
        return "winner"
    facts = {
        "dealer": seat == view["dealer"],
        "finger on nose": seat in view["touched"],
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)


def describe_events(view: View, table: PigRules, names: Sequence[str]) -> list[str]:
    """How a deal or the match has just ended, in sentences that suit "You" as well as a name."""
    sentences = []
    for end in (event for event in view["events"] if event["type"] == "deal_end"):
        if end["first"]:
            sentences.append(f"{_some(end['first'], names)} touched first.")
        else:
            result = "the deal is void" if end["loser"] is None else "the smallest sets lose"
            sentences.append(f"Nobody touched in {end['ticks']} ticks, so {result}.")
        if end["loser"] is not None:
            cost = "went out" if end["out"] else "got a letter"
            sentences[-1] += f" {names[end['loser']]} lost the deal and {cost}."
    if view["winners"] and len(view["winners"]) == view["players"]:
        sentences.append("Nobody lost.")
    elif view["winners"]:
        sentences.append(f"{listed(view['winners'], names)} won.")
    elif view["truncated"]:
        sentences.append("The match reached its limit of ticks.")
    return sentences


def _seat_scale(players: int) -> float:
    if players <= 6:
        return 1.4
    return 1.15 if players <= 9 else 1.0


def _some(seats: Sequence[int], names: Sequence[str]) -> str:
    """The seats by name, or their number if there are too many to name."""
    return listed(seats, names) if len(seats) <= _MOST_NAMED else f"{len(seats)} players"


@cache
def _ring(count: int, across: float, down: float) -> list[Point]:
    """Spots on an oval, clockwise from the bottom, and evenly spaced when measured in seats."""
    angles = np.linspace(0, 2 * np.pi, 721)
    x, y = -np.sin(angles), np.cos(angles)
    # This stretches the circle to a superellipse, which makes better use of the corners.
    reach = (np.abs(x) ** 3 + np.abs(y) ** 3) ** (-1 / 3)
    x, y = x * reach * across, y * reach * down
    steps = np.maximum(np.abs(np.diff(x)) / _SEAT_WIDTH, np.abs(np.diff(y)) / _SEAT_HEIGHT)
    walked = np.concatenate([[0], steps.cumsum()])
    stops = np.arange(count) * walked[-1] / count
    return list(zip(np.interp(stops, walked, x), np.interp(stops, walked, y), strict=True))


def _placed(spot: Point, share: float = 1.0) -> Point:
    """The point that is `share` of the way from the centre to a spot of the ring."""
    return _CENTRE[0] + spot[0] * share, _CENTRE[1] + spot[1] * share


def _draw_seat(
    canvas: Canvas, view: View, table: PigRules, seat: int, name: str, at: Point, scale: float
) -> None:
    def offset(x: float, y: float) -> Point:
        return at[0] + x * scale, at[1] + y * scale

    out, touching = seat not in view["seats"], seat in view["touched"]
    edge = drawing.GOLD if touching or seat in (view["winners"] or ()) else None
    colour = drawing.FADED if out else (edge or drawing.CREAM)
    size = _SEAT_WIDTH * scale, _SEAT_HEIGHT * scale
    if out:
        canvas.panel(at, size, fill=None, edge=drawing.PANEL)
    else:
        canvas.panel(at, size, fill=drawing.PANEL, edge=edge)
    canvas.pig(offset(-51, -26), 36 * scale, touching, faded=out)
    canvas.text(offset(-28, -33 if table.word else -26), name, 14 * scale, colour, "lm")
    # Pillow's own font has only the Latin alphabet.
    signs = [sign if sign.isascii() else "X" for sign in letters(view, table, seat).split()]
    separator = " " if len(signs) <= 6 else ""  # A long word has no room for spaces.
    spelt = separator.join(signs)
    canvas.text(offset(-28, -17), spelt, 11 * scale, drawing.FADED if out else drawing.GOLD, "lm")
    if out or view["winners"]:
        canvas.text(offset(0, 20), remarks(view, seat), 20 * scale, colour)
    elif seat == view["dealer"]:
        canvas.panel(offset(66, -42), (20, 20), drawing.CREAM)
        canvas.text(offset(66, -42), "D", 13, drawing.INK)
    for index, card in enumerate(by_rank(view["hands"][seat])):
        canvas.card(offset(35 * index - 52.5, 20), card, 32 * scale)
