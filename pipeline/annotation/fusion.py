"""Steady a frame's labels by the votes of its neighbours, warped to it by cameras and depth.

A pair whose two frames shared a voter would be too easy. So a clip's frames are dealt into two
groups, frames vote only within their group, and pairs are made only across groups.
"""

from collections.abc import Sequence
from math import ceil, dist, exp

import cv2
import numpy as np
from numba import njit

from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.pipeline.annotation.tables import DepthView, fusion_group

VOTERS_EACH_SIDE = 6
DEPTH_TOLERANCE = 0.5
PARALLAX_SCALE = 0.7
"""A baseline, in median depths, at which depth errors cut a vote's weight to 1/e."""
OWN_WEIGHT = 1.05
POOL_SHARE = 0.008


def voters(views: Sequence[DepthView], index: int, seconds: float) -> list[int]:
    nearby = range(
        max(index - 2 * VOTERS_EACH_SIDE, 0), min(index + 2 * VOTERS_EACH_SIDE + 1, len(views))
    )
    return [
        other
        for other in nearby
        if other != index
        and fusion_group(other) == fusion_group(index)
        and views[other].usable
        and views[other].shot == views[index].shot
        and views[other].shares_world(views[index])
        and abs(views[other].camera.time - views[index].camera.time) <= seconds * 1e6
    ]


def fuse(
    labels: Sequence[np.ndarray], views: Sequence[DepthView], index: int, seconds: float
) -> np.ndarray:
    own, view = labels[index], views[index]
    if not view.usable:
        return own
    ballots, weights = [own], [OWN_WEIGHT]
    for other in voters(views, index, seconds):
        ballots.append(_ballots(labels[other], view.seen_in(views[other], DEPTH_TOLERANCE)))
        baseline = dist(view.world_from_pixels[:3, 3], views[other].world_from_pixels[:3, 3])
        weights.append(exp(-baseline / view.unit / PARALLAX_SCALE))
    # Voters disagree most about where an edge runs, so nearby pixels pool their votes.
    spread = POOL_SHARE * len(own)
    taps = cv2.getGaussianKernel(2 * ceil(2.5 * spread) + 1, spread, cv2.CV_32F).ravel()
    return _winners(np.array(ballots, np.uint8), np.array(weights, np.float32), taps)


@njit(nogil=True, cache=True)
def _ballots(labels: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The voter's label for each pixel, and unknown where it does not see that pixel."""
    ballots, theirs = np.empty(seen.size, labels.dtype), labels.ravel()
    for pixel, at in enumerate(seen.ravel()):
        ballots[pixel] = theirs[np.uint32(at)] if at >= 0 else UNKNOWN
    return ballots.reshape(seen.shape)


@njit(nogil=True, cache=True, error_model="numpy")
def _winners(ballots: np.ndarray, weights: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """The class whose share of the votes, blurred by `taps`, is largest. Only the first voter may
    vote unknown. Most classes are small, so only the rows that have one are worked on."""
    (voters, side, _), reach = ballots.shape, len(taps) // 2
    totals, has = np.zeros((side, side), np.float32), np.zeros((side, CLASS_COUNT), np.bool_)
    for voter in range(voters):
        for row in range(side):
            line, total, weight = ballots[voter, row], totals[row], weights[voter]
            for column in range(side):
                total[column] += weight * np.float32((voter == 0) | (line[column] != UNKNOWN))
            for column in range(side):
                has[row, line[column]] = True
    winners, best = np.zeros((side, side), np.uint8), np.zeros((side, side), np.float32)
    padded, across = np.empty(side + 2 * reach, np.float32), np.empty((side, side), np.float32)
    share, pooled = padded[reach : reach + side], np.empty(side, np.float32)
    for class_id in np.flatnonzero(has.sum(axis=0)).astype(np.uint8):
        rows = [row for row in range(side) if has[row, class_id]]
        for row in rows:
            share[:] = 0
            for voter in range(1 if class_id == UNKNOWN else voters):
                line, weight = ballots[voter, row], weights[voter]
                for column in range(side):
                    share[column] += weight * np.float32(line[column] == class_id)
            share /= totals[row]
            for out in range(1, reach + 1):
                padded[reach - out], padded[reach + side - 1 + out] = share[out], share[-1 - out]
            across[row] = 0
            for tap in range(len(taps)):
                _add(across[row], padded[tap:], taps[tap])
        for row in range(max(rows[0] - reach, 0), min(rows[-1] + reach + 1, side)):
            pooled[:] = 0
            for tap in range(len(taps)):
                # Mirrored at the frame's edges, as each row was.
                other = side - 1 - abs(side - 1 - abs(row + tap - reach))
                if has[other, class_id]:
                    _add(pooled, across[other], taps[tap])
            winner, most = winners[row], best[row]
            for column in range(side):
                winner[column] = class_id if pooled[column] > most[column] else winner[column]
                most[column] = max(most[column], pooled[column])
    return winners


@njit(nogil=True, cache=True, inline="always")
def _add(total: np.ndarray, values: np.ndarray, weight: float) -> None:
    for at in range(len(total)):
        total[at] += weight * values[at]
