"""A game of Pig as a spectator sees it, in words and as a picture."""

from functools import cache

import numpy as np
from PIL import Image

from pigpen.envs.adapters.pettingzoo_base import agent_names
from pigpen.envs.pig.sentences import (
    by_rank,
    describe_events,
    letters,
    progress,
    remarks,
    some_seats,
)
from pigpen.envs.render import drawing
from pigpen.envs.render.drawing import Canvas, Point
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_names
from pigpen.games.pig.options import PigRules

__all__ = ["describe_events", "picture", "text"]

_CENTRE = drawing.WIDTH / 2, (drawing.TOP + drawing.BOTTOM) / 2
_SEAT_WIDTH, _SEAT_HEIGHT = 150, 98  # With few players the seats are scaled up.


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
        sentences = [f"{some_seats(view['touched'], names)} touched."]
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


def _seat_scale(players: int) -> float:
    if players <= 6:
        return 1.4
    return 1.15 if players <= 9 else 1.0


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
