"""What people see of Nim."""

from PIL import Image, ImageDraw

from my_games.nim.options import MAX_STICKS
from pigpen.games.state import NOBODY


def view(game, seat):
    """Nothing is hidden in Nim, so every seat has the same view."""
    last_turn = None
    if game["last_mover"] != NOBODY:
        mover = int(game["last_mover"])
        last_turn = {"seat": mover, "took": int(game["moves"][mover]) + 1}
    return {"sticks": int(game["sticks"]), "last_turn": last_turn}


def text(view, table):
    return f"Sticks left: {view['sticks']} {'|' * view['sticks']}"


def picture(view, table):
    image = Image.new("RGB", (16 * (MAX_STICKS + 1), 96), "darkgreen")
    for stick in range(1, view["sticks"] + 1):
        ImageDraw.Draw(image).line((16 * stick, 16, 16 * stick, 80), "wheat", width=6)
    return image


def describe_events(view, table, names):
    turn = view["last_turn"]
    return [] if turn is None else [f"{names[turn['seat']]} took {turn['took']}."]
