"""A pixel on a blurred edge says little by itself, so it joins one of the regions around it."""

from itertools import product

import cv2
import numpy as np
from jaxtyping import Bool, Float, Int

from viewshift.core.geometry.warp import fill_nearest

STEPS = (1, 2, 3, 5, 8, 14)
"""How far, in pixels, each of the looks around an edge pixel goes."""


def square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def spread(picture: np.ndarray, side: int) -> np.ndarray:
    """The range of the values in a square around each pixel, in the channel where it is widest."""
    ranges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, square(side))
    return np.maximum.reduce(cv2.split(ranges))


def settle_edges(
    picture: Int[np.ndarray, "h w channels"],
    regions: Int[np.ndarray, "h w"],
    values: Float[np.ndarray, "regions channels"],
    inside: Bool[np.ndarray, "h w"],
    step_cost: float,
) -> Int[np.ndarray, "h w"]:
    """Each pixel that is not `inside` takes the region around it whose value is most like its own.

    A region that is one pixel farther away must be more alike by `step_cost`.
    """
    margin, values = STEPS[-1], values.astype(np.float32)
    around = np.pad(np.where(inside, regions, -1).astype(np.int16), margin, constant_values=-1)
    rows, columns = np.nonzero(~inside)
    places = (rows + margin) * around.shape[1] + columns + margin
    own = picture[rows, columns].astype(np.float32)
    chosen, least = np.full(len(rows), -1, np.int16), np.full(len(rows), np.inf, np.float32)
    for step, down, right in product(STEPS, (0, -1, 1), (0, -1, 1)):
        seen = around.take(places + step * (down * around.shape[1] + right))
        new = np.flatnonzero((seen >= 0) & (seen != chosen))
        cost = np.linalg.norm(own[new] - values[seen[new]], axis=1) + step_cost * step
        better = cost < least[new]
        chosen[new[better]], least[new[better]] = seen[new[better]], cost[better]
    settled = regions.astype(np.int16)
    settled[rows, columns] = chosen
    return fill_nearest(settled, settled >= 0)
