"""What the games' renderers share: cards, pigs and felt, drawn with Pillow."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from pigpen.envs.text.naming import rank_name
from pigpen.games.cards import FIRST_JOKER, SUITS

Point = tuple[float, float]

WIDTH, HEIGHT = 960, 640  # Video encoders want multiples of 16.
TOP, BOTTOM = 44, HEIGHT - 44  # The felt lies between the heading and the caption.
CREAM, GOLD, FADED, PANEL, INK = "#fdf8ec", "#f5c451", "#9dbfae", "#124434", "#22252e"
_RED, _PURPLE, _PINK, _SNOUT, _BAR = "#c9303c", "#7a3fb0", "#f7b8c4", "#e8879c", "#0c2a21"
_ZOOM = 2  # Pillow does not smooth shapes, so they are drawn large and then reduced.
_CARD_SHAPE = 1.4  # height over width


class Canvas:
    """A sheet of felt with a heading and a caption. Things are placed by their centres."""

    def __init__(self, title: str, status: str, caption: str) -> None:
        self._image = _felt().copy()
        self._pen = ImageDraw.Draw(self._image)
        self.text((20, TOP / 2), title, 22, GOLD, "lm")
        self.text((WIDTH - 20, TOP / 2), status, 16, FADED, "rm")
        # A caption that is too wide is set in smaller type.
        overflow = max(1, _font(18).getlength(caption) / (WIDTH - 40))
        self.text((WIDTH / 2, BOTTOM + 22), caption, 18 / overflow)

    def text(
        self, at: Point, words: str, size: float, colour: str = CREAM, anchor: str = "mm"
    ) -> None:
        self._pen.text(_zoomed(at), words, colour, _font(int(size * _ZOOM)), anchor)

    def panel(self, at: Point, size: Point, fill: str | None, edge: str | None = None) -> None:
        box = _box(_zoomed(at), *_zoomed((size[0] / 2, size[1] / 2)))
        self._pen.rounded_rectangle(box, 10 * _ZOOM, fill, edge, 2 * _ZOOM)

    def card(self, at: Point, card: int | None, width: float, degrees: float = 0) -> None:
        """`None` lies face down. `degrees` turn it clockwise."""
        self._stamp(at, _card(card, round(width * _ZOOM), round(degrees)))

    def pig(self, at: Point, width: float, touching: bool = False, faded: bool = False) -> None:
        self._stamp(at, _pig(round(width * _ZOOM), touching, faded))

    def finish(self) -> Image.Image:
        return self._image.reduce(_ZOOM)

    def _stamp(self, at: Point, sprite: Image.Image) -> None:
        x, y = _zoomed(at)
        self._image.paste(sprite, (int(x - sprite.width / 2), int(y - sprite.height / 2)), sprite)


def _zoomed(point: Point) -> Point:
    return point[0] * _ZOOM, point[1] * _ZOOM


def _box(centre: Point, across: float, down: float) -> tuple[float, float, float, float]:
    return centre[0] - across, centre[1] - down, centre[0] + across, centre[1] + down


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _felt() -> Image.Image:
    felt = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM), _BAR)
    felt.paste("#1d6b4f", (0, TOP * _ZOOM, felt.width, BOTTOM * _ZOOM))
    return felt


@lru_cache(maxsize=512)
def _card(card: int | None, width: int, degrees: int) -> Image.Image:
    if degrees:
        return _card(card, width, 0).rotate(-degrees, Image.Resampling.BICUBIC, expand=True)
    height = round(width * _CARD_SHAPE)
    image = Image.new("RGBA", (width, height))
    pen, middle = ImageDraw.Draw(image), (width / 2, height / 2)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), width / 9, CREAM, "#77705f", _ZOOM)
    if card is None:
        pen.rounded_rectangle(_box(middle, width * 0.4, width * 0.6), width / 14, "#b8405e")
        _snout(pen, middle, width * 0.22, _PINK)
        return image
    # The corner is large, so that a hand can be read however tightly it is fanned.
    suit, rank = divmod(card, 13)
    if card >= FIRST_JOKER:
        label, colour = "Jo", _PURPLE
    else:
        label, colour = rank_name(rank), (_RED if SUITS[suit] in "HD" else INK)
    font = _font(int(width * 0.42))
    pen.text((width * 0.3, width * 0.3), label, colour, font, "mm", stroke_width=width // 80)
    _pip(pen, (width * 0.28, width * 0.68), width * 0.14, suit, colour)
    _pip(pen, (width * 0.67, width * 1.04), width * 0.23, suit, colour)
    return image


def _pip(pen: ImageDraw.ImageDraw, at: Point, radius: float, suit: int, colour: str) -> None:
    """A suit's sign, or a star for the jokers, which follow the last suit."""

    def shape(points: Iterable[Point]) -> None:
        pen.polygon([(at[0] + x * radius, at[1] + y * radius) for x, y in points], colour)

    def disc(x: float, y: float, size: float) -> None:
        shape((x + size * math.cos(step / 5), y + size * math.sin(step / 5)) for step in range(32))

    sign = (SUITS + "*")[suit]
    if sign == "*":
        points = ((step * math.pi / 5, 0.45 if step % 2 else 1.1) for step in range(10))
        shape((reach * math.sin(angle), -reach * math.cos(angle)) for angle, reach in points)
    elif sign == "D":
        shape([(0, -1.1), (0.85, 0), (0, 1.1), (-0.85, 0)])
    elif sign == "H":
        disc(-0.48, -0.42, 0.52)
        disc(0.48, -0.42, 0.52)
        shape([(-0.9, -0.1), (0, -0.4), (0.9, -0.1), (0, 1.05)])
    else:  # A spade and a club share their lower half.
        disc(-0.5, 0.25, 0.45)
        disc(0.5, 0.25, 0.45)
        shape([(0, -0.3), (0.1, 0.6), (0.36, 1.1), (-0.36, 1.1), (-0.1, 0.6)])
        if sign == "S":
            shape([(-0.84, -0.05), (0, -1.1), (0.84, -0.05), (0, 0.45)])
        else:
            disc(0, -0.55, 0.47)


def _snout(pen: ImageDraw.ImageDraw, at: Point, radius: float, colour: str) -> None:
    pen.ellipse(_box(at, radius, radius * 0.72), colour)
    for side in (-1, 1):
        nostril = at[0] + side * radius * 0.36, at[1]
        pen.ellipse(_box(nostril, radius * 0.15, radius * 0.27), "#8e3a50")


@cache
def _pig(width: int, touching: bool, faded: bool) -> Image.Image:
    image = Image.new("RGBA", (200, 200))
    pen = ImageDraw.Draw(image)
    for side in (-1, 1):
        pen.polygon([(100 + side * x, y) for x, y in ((22, 38), (88, 6), (82, 84))], _SNOUT)
    pen.ellipse(_box((100, 110), 90, 82), _PINK)
    for side in (-1, 1):
        pen.ellipse(_box((100 + side * 38, 84), 9, 4 if faded else 11), INK)
    _snout(pen, (100, 128), 40, _SNOUT)
    if touching:
        for colour, rim in (INK, 4), (CREAM, 0):  # A gloved finger, drawn over its outline.
            pen.line((104, 128, 160, 158), colour, 24 + 2 * rim)
            pen.ellipse(_box((104, 128), 12 + rim, 12 + rim), colour)
            pen.ellipse(_box((162, 168), 32 + rim, 27 + rim), colour)
    if faded:
        grey = ImageOps.colorize(image.convert("L"), PANEL, FADED)
        grey.putalpha(image.getchannel("A"))
        image = grey
    return image.resize((width, width), Image.Resampling.LANCZOS)
