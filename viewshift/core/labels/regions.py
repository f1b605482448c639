"""Objects in a layout: one for each stuff class, and one for each component of a thing class."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numba import njit

from viewshift.core.labels.vocabulary import CLASS_COUNT, IS_STUFF, UNKNOWN

MAX_OBJECTS = 5000


class Regions(NamedTuple):
    """Areas of one class whose pixels touch at sides or corners, as runs along the rows."""

    shape: tuple[int, ...]
    lengths: np.ndarray
    owners: np.ndarray
    """Each run's region. They are numbered from 0, in reading order."""
    classes: np.ndarray
    """Of each region."""

    @classmethod
    def of(cls, layout: Int[np.ndarray, "h w"]) -> "Regions":
        return cls(layout.shape, *_joined_runs(np.ascontiguousarray(layout, np.uint8)))

    def areas(self) -> np.ndarray:
        return np.bincount(self.owners, self.lengths)

    def painted(self, values: np.ndarray) -> np.ndarray:
        """A map with each region's value on it."""
        return values[self.owners].repeat(self.lengths).reshape(self.shape)


def split_objects(layout: Int[np.ndarray, "h w"]) -> Int[np.ndarray, "h w"]:
    """A map of object ids from 1 up, with 0 on unknown pixels."""
    regions = Regions.of(layout)
    whole = IS_STUFF[regions.classes] | (regions.classes == UNKNOWN)
    keys = np.where(whole, regions.classes, CLASS_COUNT + np.arange(len(whole)))
    used = np.bincount(keys, minlength=1) > 0
    used[UNKNOWN] = False
    return regions.painted(np.cumsum(used, dtype=np.int32)[keys])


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
    plain = instances.dtype == np.uint16
    ids, rows, columns, boxes = _bounds(
        np.ascontiguousarray(instances, None if plain else np.int32)
    )
    return ids, layout[rows, columns].astype(np.int64), boxes


@njit(nogil=True, cache=True)
def _joined_runs(layout: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Union-find over runs. A layout has few, so this is five times as fast as over pixels."""
    height, width = layout.shape
    left, right = np.empty(layout.size, np.int32), np.empty(layout.size, np.int32)
    classes, parents = np.empty(layout.size, np.uint8), np.empty(layout.size, np.int32)
    count = above = 0
    for row in range(height):
        first, start, line = count, 0, layout[row]
        for end in range(1, width + 1):
            if end < width and line[end] == line[start]:
                continue
            left[count], right[count], classes[count] = start, end, line[start]
            parents[count] = own = count
            while above < first and right[above] < start:
                above += 1
            for other in range(above, first):
                if left[other] > end:
                    break
                if classes[other] == classes[count]:
                    while parents[other] != other:
                        parents[other] = parents[parents[other]]
                        other = parents[other]
                    parents[max(own, other)] = own = min(own, other)
            count, start = count + 1, end
        above = first
    # A parent comes before its children, so it has its number by then.
    regions = 0
    for run in range(count):
        if parents[run] == run:
            parents[run], classes[regions] = regions, classes[run]
            regions += 1
        else:
            parents[run] = parents[parents[run]]
    return right[:count] - left[:count], parents[:count].copy(), classes[:regions].copy()


@njit(nogil=True, cache=True)
def _bounds(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The ids from 1 up that are present, the first pixel of each, and its box."""
    (height, width), most = ids.shape, 0
    for one in ids.ravel():
        most = max(most, one)
    top, bottom, left, right, first = np.zeros((5, most + 1), np.int64)
    for row in range(height):
        start, line = 0, ids[row]
        for end in range(1, width + 1):
            one = line[start]
            if end < width and line[np.uintp(end)] == one:
                continue
            if bottom[one] == 0:
                top[one], left[one], first[one] = row, start, start
            bottom[one], left[one], right[one] = (
                row + 1,
                min(left[one], start),
                max(right[one], end),
            )
            start = end
    found = np.flatnonzero(bottom[1:]) + 1
    boxes = np.empty((len(found), 4), np.float32)
    for at, one in enumerate(found):
        up, down = top[one] / height, bottom[one] / height
        west, east = left[one] / width, right[one] / width
        boxes[at, 0], boxes[at, 1] = (west + east) / 2, (up + down) / 2
        boxes[at, 2], boxes[at, 3] = down - up, east - west
    return found, top[found], first[found], boxes
