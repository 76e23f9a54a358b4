"""A replay as an animated GIF."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike, write_atomically
from pigpen.envs.match import Record
from pigpen.envs.replay import count_steps, replay_steps

MAX_FRAMES = 1000
_FRAME_MS, _LAST_FRAME_MS = 700, 4000
_UNCHANGED = 255  # The transparent colour, which the palette leaves free.
_PALETTE_FRAMES = 6  # The palette is chosen from this many frames.
_KEEP_FRAME = 1  # GIF's disposal method that draws the next frame over this one.
_TRAILER = b";"
# A GIF with this comment is one of ours, and may be replaced.
_SIGNATURE = b"Made by pigpen replay"


def write_gif(record: Record, path: PathLike) -> int:
    """Write a frame for each step, or `MAX_FRAMES` evenly spaced ones. Returns how many.

    Pillow's `save_all` would hold every frame in memory, so they are compressed one by one,
    each as its difference from the one before.
    """
    _refuse_to_overwrite(Path(path))
    steps = count_steps(record)
    frames = min(steps + 1, MAX_FRAMES)
    palette = _palette(list(_pictures(record, steps, _PALETTE_FRAMES)))
    chunks: list[bytes] = []
    previous_pixels = None
    for number, picture in enumerate(_pictures(record, steps, frames), 1):
        frame = picture.quantize(palette=palette, dither=Image.Dither.NONE)
        pixels = np.asarray(frame)
        if previous_pixels is None:
            header, _ = GifImagePlugin.getheader(frame, info={"loop": 0, "comment": _SIGNATURE})
            chunks += header
        else:
            frame = Image.fromarray(np.where(pixels == previous_pixels, _UNCHANGED, pixels))
        duration = _LAST_FRAME_MS if number == frames else _FRAME_MS
        chunks += GifImagePlugin.getdata(
            frame, (0, 0), duration=duration, transparency=_UNCHANGED, disposal=_KEEP_FRAME
        )
        previous_pixels = pixels
    write_atomically(path, b"".join([*chunks, _TRAILER]))
    return frames


def _refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path) and not (path.is_file() and _is_signed(path)):
        raise InputError(
            f"--gif would overwrite {path}, which is not a GIF that 'pigpen replay' made; "
            "choose another name, or delete that file"
        )


def _is_signed(path: Path) -> bool:
    try:
        with Image.open(path, formats=["GIF"]) as animation:
            return bool(animation.info.get("comment") == _SIGNATURE)
    except (OSError, Image.DecompressionBombError):
        return False


def _pictures(record: Record, steps: int, count: int) -> Iterator[Image.Image]:
    """Up to `count` evenly spaced pictures, the first and the last among them."""
    chosen = set(np.linspace(0, steps, count).round().tolist())
    for step, match in enumerate(replay_steps(record)):
        if step in chosen:
            yield record.game.renderer().picture(match.view(None), record.table).convert("RGB")


def _palette(pictures: list[Image.Image]) -> Image.Image:
    """One palette for the whole animation, so that nothing flickers."""
    sheet = Image.fromarray(np.concatenate([np.asarray(picture) for picture in pictures]))
    return sheet.quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE)
