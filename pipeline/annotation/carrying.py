"""Every frame's labels and disparity, from those of the key frames, carried along the flow."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np
from numba import njit

from viewshift.core.geometry.pinhole import pixel_centres, rays
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.pipeline.annotation.alignment import standardised
from viewshift.pipeline.annotation.flow import CELLS, GRID, sample, turn_between
from viewshift.pipeline.annotation.fusion import fusion_group
from viewshift.pipeline.annotation.reading import Reading

VOTING_KEYS = 2
"""On each side."""
VOTE_REACH, DEPTH_REACH = 0.2, 0.02
"""The travel, in widths, at which a key's weight is halved."""
MISFIT = 5.0
"""Likewise, in grey levels."""
DEPTH_SPREAD = 0.2
"""A disparity's shift is not known yet, so it is given about a room's spread."""


def carried_labels(
    reading: Reading, votes: Mapping[int, tuple[np.ndarray, np.ndarray]]
) -> Iterator[np.ndarray]:
    """`votes` has each key's likeliest classes and their odds. A key gets its neighbours' too."""
    side = len(next(iter(votes.values()))[0])
    for index in range(len(reading.greys)):
        keys = reading.keys_near(index, fusion_group(index), VOTING_KEYS)
        places, weights = zip(*_sources(reading, index, keys, side, VOTE_REACH), strict=True)
        classes, odds = zip(*(votes[key] for key in keys), strict=True)
        yield _elected(*map(np.array, (classes, odds, places, weights)))


def carried_disparities(
    reading: Reading, disparities: Mapping[int, np.ndarray]
) -> Iterator[np.ndarray]:
    """From the nearest key on each side, of either group: depth gives no pair's answer away."""
    frames, side = reading.clip.frames, len(next(iter(disparities.values())))
    for index, frame in enumerate(frames):
        if index in disparities:
            yield disparities[index]
            continue
        near = sorted(key for group in (0, 1) for key in reading.keys_near(index, group, 1))
        keys = [key for key in near if key < index][-1:] + [key for key in near if key > index][:1]
        places, weights = zip(*_sources(reading, index, keys, side, DEPTH_REACH), strict=True)
        directions, maps = rays(pixel_centres(side, side), frame.intrinsics), []
        for key, landed in zip(keys, places, strict=True):
            inverse_depth = (1 + DEPTH_SPREAD * standardised(disparities[key])).astype(np.float32)
            # Depth is measured along the camera's axis, so a turn alone changes it.
            slant = directions @ turn_between(frame, frames[key])[2, :3]
            maps.append(sample(inverse_depth, landed) * slant.astype(np.float32))
        yield maps[0] if len(maps) == 1 else _blended(np.array(maps), np.array(weights))


def _blended(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each has a scale and a shift of its own, which are matched where both are trusted."""
    trust = weights.min(axis=0) / weights.min(axis=0).sum()
    maps -= (maps * trust).sum(axis=(1, 2), keepdims=True)
    maps /= (np.abs(maps) * trust).sum(axis=(1, 2), keepdims=True) + 1e-9
    return (maps * weights).sum(axis=0) / weights.sum(axis=0)


def _sources(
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
