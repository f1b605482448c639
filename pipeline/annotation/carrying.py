"""Every frame's labels, from those of the key frames, carried along the flow."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np
from numba import njit

from viewshift.core.geometry.pinhole import pixel_centres
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.pipeline.annotation.flow import CELLS, GRID
from viewshift.pipeline.annotation.reading import Reading
from viewshift.pipeline.annotation.tables import fusion_group

VOTING_KEYS = 2
"""On each side."""
VOTE_REACH = 0.2
"""The travel, in widths, at which a key's weight is halved."""
MISFIT = 5.0
"""Likewise, in grey levels."""


def carried_labels(
    reading: Reading, votes: Mapping[int, tuple[np.ndarray, np.ndarray]]
) -> Iterator[np.ndarray]:
    """`votes` has each key's likeliest classes and their odds. A key gets its neighbours' too."""
    side = len(next(iter(votes.values()))[0])
    for index in range(len(reading.greys)):
        keys = reading.keys_near(index, fusion_group(index), VOTING_KEYS)
        places, weights = zip(*in_keys(reading, index, keys, side, VOTE_REACH), strict=True)
        classes, odds = zip(*(votes[key] for key in keys), strict=True)
        yield _elected(*map(np.array, (classes, odds, places, weights)))


def in_keys(
    reading: Reading, index: int, keys: list[int], side: int, reach: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each key, where the frame's pixels lie in it, and how far to trust what is there."""
    for key, flow in reading.flow.between(index, keys).items():
        misfit, places = cv2.blur(reading.flow.misfit(index, key, flow), (5, 5)), CELLS + flow
        off_centre = np.abs(places - (GRID - 1) / 2)
        outside = (np.maximum(off_centre[..., 0], off_centre[..., 1]) - GRID / 2).clip(min=0)
        travel = abs(reading.travel[key] - reading.travel[index])
        weight = 1 / ((1 + (misfit / MISFIT) ** 2) * (1 + outside) ** 2 * (1 + travel / reach))
        if side != GRID:
            own = (pixel_centres(side, side) * side - 0.5).astype(np.float32)
            places = own + cv2.resize(flow, (side, side)) * (side / GRID)
            weight = cv2.resize(weight, (side, side))
        yield places, weight


@njit(nogil=True, cache=True)
def _elected(
    classes: np.ndarray, odds: np.ndarray, places: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    keys, side, _, choices = classes.shape
    winners, totals = np.zeros((side, side), np.uint8), np.zeros(CLASS_COUNT, np.float32)
    named = np.empty((keys, choices), np.uint8)
    for row in range(side):
        for column in range(side):
            most = np.float32(0)
            for key in range(keys):
                x = min(max(int(places[key, row, column, 0] + 0.5), 0), side - 1)
                y = min(max(int(places[key, row, column, 1] + 0.5), 0), side - 1)
                for choice in range(choices):
                    named[key, choice] = class_id = classes[key, y, x, choice]
                    totals[class_id] += weights[key, row, column] * odds[key, y, x, choice]
                    if totals[class_id] > most:
                        most, winners[row, column] = totals[class_id], class_id
            for class_id in named.flat:
                totals[class_id] = 0
    return winners
