"""Views of another size than the source's."""

from typing import NamedTuple

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.scene.checks import MAX_SIDE

Size = tuple[int, int]
"""Width and height."""
WIDEST = 0.42
"""The focal length of 100 degrees, beyond which furniture at the edges looks drawn out."""


class Crop(NamedTuple):
    """A size whose view stays within the source's, so that a photo fills it."""

    width: int
    height: int


class Frame(NamedTuple):
    intrinsics: Intrinsics
    shape: tuple[int, ...]


def framed(lens: Intrinsics, shape: tuple[int, ...], size: Size | None) -> Frame:
    """With square pixels, and as much from top to bottom as the source shows."""
    if size is None:
        return Frame(lens, shape)
    sides = np.asarray(size)
    if sides.shape != (2,) or sides.dtype.kind != "i" or sides.min() < 1 or sides.max() > MAX_SIDE:
        raise InputError(f"the size is a width and a height, from 1 to {MAX_SIDE}, not {size}")
    if (size[1], size[0]) == shape:
        return Frame(lens, shape)
    focals = lens[1] * sides[1] / sides
    focals *= max((lens[0] if isinstance(size, Crop) else min(WIDEST, lens[0])) / focals[0], 1)
    return Frame(np.append(focals, 0.5 + (lens[2:] - 0.5) * focals / lens[:2]), (size[1], size[0]))
