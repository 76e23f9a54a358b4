"""The hash by which a model is known, whatever its file or its variable is called."""

import hashlib
from collections.abc import Iterable

HASH_DIGITS = 16


def hash_of(parts: Iterable[bytes | str]) -> str:
    """The first hexadecimal digits of a SHA-256 over the parts, in order."""
    whole = hashlib.sha256()
    for part in parts:
        # Each part is hashed by itself, so that moving a byte into the next part shows.
        whole.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return whole.hexdigest()[:HASH_DIGITS]
