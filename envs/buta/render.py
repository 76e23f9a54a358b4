"""A game of Buta no Shippo, or of a variant, in words and as a picture."""

import math
from collections.abc import Sequence

from PIL import Image

from pigpen.envs.adapters.pettingzoo_base import agent_names
from pigpen.envs.buta.sentences import centre, describe_events
from pigpen.envs.render import drawing
from pigpen.envs.render.drawing import Canvas
from pigpen.envs.spec import View
from pigpen.envs.text.naming import card_names, counted
from pigpen.games.buta.options import ButaRules

__all__ = ["describe_events", "picture", "text"]

_PLACES = ("1st", "2nd", "3rd", "4th", "5th")
_MIDDLE = (drawing.TOP + drawing.BOTTOM) / 2
_RING_X, _RING_RADIUS = 250, 196
_SEAT_X, _SEAT_WIDTH, _SEAT_HEIGHT, _SEAT_STEP = 722, 444, 102, 108
_LONGEST_ROW = 16  # A bigger hand is drawn as two rows of small cards.


def text(view: View, table: ButaRules) -> str:
    names = agent_names(table.players)
    lines = [f"Turn {view['turn']}. {centre(view)}"]
    for seat, name in enumerate(names):
        marker = ">" if seat == view["mover"] else " "
        line = f"{marker} {name}  {standing(view, seat):<8}  {card_names(_open_hand(view, seat))}"
        lines.append(line.rstrip())
    return "\n".join(lines + describe_events(view, table, names))


def picture(view: View, table: ButaRules, title: str = "Buta no Shippo") -> Image.Image:
    names = agent_names(table.players)
    canvas = Canvas(title, f"turn {view['turn']}", " ".join(describe_events(view, table, names)))
    _draw_centre(canvas, view)
    for seat, name in enumerate(names):
        _draw_seat(canvas, view, seat, name)
    return canvas.finish()


def standing(view: View, seat: int) -> str:
    """The seat's count, its score in a variant that has scores, and at the end its place."""
    count = counted(view["counts"][seat])
    if "scores" in view:
        count += f", {counted(view['scores'][seat], 'point')}"
    return f"{_PLACES[view['places'][seat] - 1]}, {count}" if view["places"] else count


def _open_hand(view: View, seat: int) -> list[int]:
    """The seat's cards, as far as the view shows them: a spectator's shows every hand."""
    if view["seat"] is None:
        return list(view["hands"][seat])
    return list(view["hand"]) if seat == view["seat"] else []


def _draw_centre(canvas: Canvas, view: View) -> None:
    for position in view["positions"]:
        angle = math.tau * position / view["deck_size"]
        at = _RING_X + _RING_RADIUS * math.sin(angle), _MIDDLE - _RING_RADIUS * math.cos(angle)
        canvas.card(at, None, 44, math.degrees(angle))
    canvas.pig((_RING_X, _MIDDLE - 112), 56)
    if view["top"] is None:
        canvas.panel((_RING_X, _MIDDLE + 6), (92, 128), None, drawing.FADED)
    else:
        for depth in range(min(view["pile_size"] - 2, 5)):
            canvas.card((_RING_X - 6, _MIDDLE + 6), None, 92, 9 * depth - 20)
        if view["under"] is not None:
            canvas.card((_RING_X - 34, _MIDDLE + 8), view["under"], 92, -12)
        offset = 14 if view["pile_size"] > 1 else 0  # It leaves the card under it in sight.
        canvas.card((_RING_X + offset, _MIDDLE + 6), view["top"], 92)
    canvas.text((_RING_X, _MIDDLE + 104), f"pile {view['pile_size']}", 20)
    canvas.text((_RING_X, _MIDDLE + 128), f"tail {view['tail_size']}", 16, drawing.FADED)


def _draw_seat(canvas: Canvas, view: View, seat: int, name: str) -> None:
    y = _MIDDLE + (seat - (view["players"] - 1) / 2) * _SEAT_STEP
    stands_out = view["places"][seat] == 1 if view["places"] else seat == view["mover"]
    edge = drawing.GOLD if stands_out else None
    canvas.panel((_SEAT_X, y), (_SEAT_WIDTH, _SEAT_HEIGHT), drawing.PANEL, edge)
    room = _SEAT_WIDTH - 20
    left = _SEAT_X - room / 2
    canvas.text((left, y - 37), name, 16, edge or drawing.CREAM, "lm")
    canvas.text((left + room, y - 37), standing(view, seat), 16, drawing.CREAM, "rm")

    # Cards that the view does not show lie face down.
    cards: Sequence[int | None] = _open_hand(view, seat) or [None] * view["counts"][seat]
    rows, width = [(cards, y + 11)], 46
    if len(cards) > _LONGEST_ROW and cards[0] is not None:
        half = math.ceil(len(cards) / 2)
        rows, width = [(cards[:half], y - 5), (cards[half:], y + 27)], 28
    step = min(width + 3, (room - width) / max(len(rows[0][0]) - 1, 1))
    for row, row_y in rows:
        for index, card in enumerate(row):
            canvas.card((left + width / 2 + index * step, row_y), card, width)
