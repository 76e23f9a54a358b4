"""The Gymnasium spaces of the encoding "text"."""

import string
from typing import Any

import numpy as np
from gymnasium import spaces

_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n"
_LONGEST_PROMPT = 8192
_LONGEST_SAMPLED_REPLY = 64


class Prompt(str):
    """An observation. It is a `str` with its space's `dtype`, which PettingZoo's test compares."""

    __slots__ = ()
    dtype = np.dtype(str)


class Replies(spaces.Text):
    """The action space. Every string is a reply, so its limits apply only to `sample`."""

    def __init__(self) -> None:
        super().__init__(_LONGEST_SAMPLED_REPLY, min_length=0, charset=_CHARACTERS)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


def prompts() -> spaces.Text:
    """The observation space."""
    return spaces.Text(_LONGEST_PROMPT, charset=_CHARACTERS)
