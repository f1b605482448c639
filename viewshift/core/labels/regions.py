"""Objects in a layout: one for each stuff class, and one for each component of a thing class."""

import numpy as np
from jaxtyping import Float, Int
from numba import njit
from skimage.measure import label

from viewshift.core.labels.vocabulary import CLASS_COUNT, IS_STUFF, UNKNOWN

MAX_OBJECTS = 5000


def split_objects(layout: Int[np.ndarray, "h w"]) -> Int[np.ndarray, "h w"]:
    """A map of object ids from 1 up, with 0 on unknown pixels."""
    # With its stuff blanked out, most of a layout costs the labelling nothing.
    stuff = IS_STUFF.take(layout)
    components = label(layout * ~stuff, background=UNKNOWN, connectivity=2)
    keys = np.where(components > 0, components + CLASS_COUNT, layout)
    used = np.bincount(keys.ravel()) > 0
    used[UNKNOWN] = False
    return np.cumsum(used).astype(np.int32).take(keys)


def number_objects(layout: np.ndarray) -> np.ndarray:
    """Ids are 16-bit, so in a map of countless specks the smallest share one id for each class."""
    instances = split_objects(layout)
    areas = np.bincount(instances.ravel())
    if len(areas) <= MAX_OBJECTS:
        return instances
    speck = (areas <= np.sort(areas)[-MAX_OBJECTS])[instances] & (layout != UNKNOWN)
    keys = np.where(speck, layout.astype(np.int64) + len(areas), instances)
    return np.searchsorted(np.union1d(keys, 0), keys)


def describe_objects(
    instances: Int[np.ndarray, "h w"], layout: Int[np.ndarray, "h w"]
) -> tuple[Int[np.ndarray, " n"], Int[np.ndarray, " n"], Float[np.ndarray, "n 4"]]:
    """The ids present (not 0), their classes, and their boxes as `cx cy h w` over the size."""
    height, width = instances.shape
    table = _bounds(np.ascontiguousarray(instances, np.int32), int(instances.max(initial=0)) + 1)
    ids = np.flatnonzero(table[1:, 1]) + 1
    top, bottom, left, right = (table[ids, :4] / [height, height, width, width]).T
    boxes = np.stack([(left + right) / 2, (top + bottom) / 2, bottom - top, right - left], axis=1)
    return ids, layout[table[ids, 0], table[ids, 4]].astype(np.int64), boxes.astype(np.float32)


@njit(nogil=True, cache=True)
def _bounds(ids: np.ndarray, count: int) -> np.ndarray:
    """Each id's top, bottom, left, right, and first column in its top row; zeros if absent."""
    table = np.zeros((count, 5), np.int64)
    for row in range(ids.shape[0]):
        start = 0
        for end in range(1, ids.shape[1] + 1):
            one = ids[row, start]
            if end < ids.shape[1] and ids[row, end] == one:
                continue
            if table[one, 1] == 0:
                table[one, 0], table[one, 2], table[one, 4] = row, start, start
            table[one, 1] = row + 1
            table[one, 2], table[one, 3] = min(table[one, 2], start), max(table[one, 3], end)
            start = end
    return table
