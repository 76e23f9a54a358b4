"""One layer on disk, compressed in small blocks so that single values can be read quickly.

The file holds, in this order, with all numbers little-endian:

1. A line of text that names the format, the rules and the tail size.
2. A Zstandard frame, with its checksum, for each block of 8,192 int16 values.
3. The offset of each frame, and of the end of the last, as int64.
4. The CRC-32 of all of the above, as uint32.

Reading a value checks the first three parts as far as it depends on them. The CRC would take
seconds for a large layer, so only `is_intact` uses it.
"""

import math
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import zstandard

from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically
from pigpen.solver.buta.suit_count.layers import on_all_cores
from pigpen.solver.buta.suit_count.layout import BYTES_A_POSITION, LayerLayout

FORMAT = 1
_BLOCK = 8192
_BLOCKS_A_TASK = 256
_LEVEL = -1  # The default level saves 15% of the disk, but takes nearly twice as long.
_CRC_BYTES, _OFFSET_BYTES = 4, 8
# A damaged offset must not cause a huge read, and no frame is twice as long as its values.
_MAX_FRAME_BYTES = 2 * _BLOCK * BYTES_A_POSITION
_READ_BYTES = 2**22


class LayerFile:
    """One layer's file. Index it with an array of positions, as you would the layer itself."""

    def __init__(self, folder: Path, layout: LayerLayout, tail_size: int) -> None:
        self.path = folder / f"tail-{tail_size:02}.layer"
        self.size = layout.layer_sizes[tail_size]
        self._blocks = range(math.ceil(self.size / _BLOCK))
        rules = layout.rules
        self._heading = (
            f"pigpen layer, format {FORMAT}, suits {rules.suits}, ranks {rules.ranks}, "
            f"after_take {rules.after_take}, tail {tail_size}\n"
        ).encode()

    def write(self, layer: np.ndarray) -> None:
        def compress(blocks: range) -> list[bytes]:
            compressor = zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
            parts = (layer[_span(block)] for block in blocks)
            return [compressor.compress(part.astype("<i2").tobytes()) for part in parts]

        frames = chain.from_iterable(on_all_cores(compress, self._tasks()))
        parts = [self._heading, *frames]
        offsets = np.cumsum([len(part) for part in parts])
        parts.append(offsets.astype("<i8").tobytes())
        crc = 0
        for part in parts:
            crc = zlib.crc32(part, crc)
        write_atomically(self.path, b"".join([*parts, crc.to_bytes(_CRC_BYTES, "little")]))

    def is_begun(self) -> bool:
        """Whether the file starts as this layer does, whatever has become of the rest."""
        try:
            with self._open():
                return True
        except InputError:
            return False

    def is_intact(self) -> bool:
        """Check every byte, which is much quicker than decompressing them."""
        try:
            with self._open() as file:
                crc, left = 0, self.path.stat().st_size - _CRC_BYTES
                file.seek(0)
                for start in range(0, left, _READ_BYTES):
                    crc = zlib.crc32(file.read(min(_READ_BYTES, left - start)), crc)
                return crc == int.from_bytes(file.read(), "little")
        except InputError:
            return False

    def read(self) -> np.ndarray:
        """The whole layer."""
        layer = np.empty(self.size, np.int16)

        def fill(blocks: range) -> None:
            for block, values in zip(blocks, self._read_blocks(list(blocks)), strict=True):
                layer[_span(block)] = values

        on_all_cores(fill, self._tasks())
        return layer

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        """The values of these positions. Each block that holds any is decompressed once."""
        order = np.argsort(positions)
        blocks, firsts = np.unique(positions[order] // _BLOCK, return_index=True)
        found = np.empty(len(positions), np.int16)
        groups = np.split(order, firsts)[1:]  # The piece before the first split is empty.
        for rows, values in zip(groups, self._read_blocks(blocks.tolist()), strict=True):
            found[rows] = values[positions[rows] % _BLOCK]
        return found

    def _tasks(self) -> list[range]:
        """The blocks, in runs that are each worth a thread."""
        firsts = range(0, len(self._blocks), _BLOCKS_A_TASK)
        return [self._blocks[first : first + _BLOCKS_A_TASK] for first in firsts]

    def _read_blocks(self, blocks: list[int]) -> Iterator[np.ndarray]:
        decompressor = zstandard.ZstdDecompressor()
        with self._open() as file:
            status = os.fstat(file.fileno())
            offsets = _offsets(
                self.path, self._heading, len(self._blocks), status.st_size, status.st_mtime_ns
            )
            for block in blocks:
                start, end = offsets[block : block + 2].tolist()
                file.seek(start)
                frame = file.read(min(end - start, _MAX_FRAME_BYTES))
                size = min(_BLOCK, self.size - block * _BLOCK)
                if zstandard.frame_content_size(frame) != size * BYTES_A_POSITION:
                    raise ValueError("a block has the wrong size")
                yield np.frombuffer(decompressor.decompress(frame, allow_extra_data=False), "<i2")

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                if file.read(len(self._heading)) != self._heading:
                    raise ValueError("it is not this layer")
                yield file
        except (OSError, ValueError, zstandard.ZstdError) as error:
            raise InputError(
                f"{self.path} is missing or damaged; "
                "run 'pigpen solve --keep' on its folder, which solves only such layers again"
            ) from error


def _span(block: int) -> slice:
    return slice(block * _BLOCK, (block + 1) * _BLOCK)


@lru_cache(maxsize=128)
def _offsets(path: Path, heading: bytes, blocks: int, size: int, _modified: int) -> np.ndarray:
    """The frames' offsets, once they are known to rise from the heading to their own place.

    A frame does not say which block it is. Without this check, a file that has lost 8 bytes would
    give each block's neighbour, with a good checksum. `_modified` only renews the cached answer.
    """
    place = size - _CRC_BYTES - _OFFSET_BYTES * (blocks + 1)
    if place > 0:
        offsets = np.fromfile(path, "<i8", blocks + 1, offset=place)
        rising = (offsets[1:] > offsets[:-1]).all()
        if rising and (offsets[0], offsets[-1]) == (len(heading), place):
            return offsets
    raise ValueError("its offsets do not fit it")
