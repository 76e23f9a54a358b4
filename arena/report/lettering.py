"""Users' text in a Matplotlib figure."""

import logging
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pigpen.core.text import printable


class Lettering:
    """Shows `texts` as they are: never as TeX, and in whichever fonts have their letters."""

    def __init__(self, texts: Iterable[str]) -> None:
        from matplotlib import font_manager, rcParams

        def lacking(file: str, letters: set[int]) -> set[int]:
            return letters - font_manager.get_font(file).get_charmap().keys()

        self._families = list(rcParams["font.family"])
        usual = font_manager.findfont(font_manager.FontProperties())
        missing = lacking(usual, set(map(ord, printable("".join(texts)))))
        for font in font_manager.fontManager.ttflist:
            # Last Resort claims every letter, and draws a box for it.
            if not missing or "Last Resort" in font.name or not Path(font.fname).exists():
                continue
            still_missing = lacking(font.fname, missing)
            if still_missing != missing:
                self._families.append(font.name)
                missing = still_missing
        self._spelt_out = {code: ascii(chr(code))[1:-1] for code in missing}
        if missing:
            logging.getLogger("pigpen").warning(
                "The figure spells out %s, because Matplotlib knows of no font that has them.",
                "".join(map(chr, sorted(missing))),
            )

    def write(self, place: Any, text: str, width: int, after: str = "") -> None:
        """Put `text` into a Matplotlib `Text`, in up to four lines of this width."""
        lines = textwrap.fill(printable(text).translate(self._spelt_out), width, max_lines=4)
        place.set(text=lines + after, parse_math=False, usetex=False, fontfamily=self._families)
