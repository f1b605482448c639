"""Steady a frame's labels by the votes of its neighbours, warped to it by cameras and depth.

A pair whose two frames shared a voter would be too easy. So a clip's frames are dealt into two
groups, frames vote only within their group, and pairs are made only across groups.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numba import njit
from numpy.linalg import norm

from viewshift.core.geometry.pinhole import pixel_motion
from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.pipeline.annotation.tables import DepthView

VOTERS_EACH_SIDE = 6
DEPTH_TOLERANCE = 0.5
PARALLAX_SCALE = 0.7
"""A baseline, in median depths, at which depth errors cut a vote's weight to 1/e."""
OWN_WEIGHT = 1.05
POOL_SHARE = 0.008


def fusion_group(index: int) -> int:
    """0 1 1 0 0 1 1 0 ...: unlike odd and even, this leaves pairs at three gaps in four."""
    return (index + 1) // 2 % 2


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
        pose, voter = view.pose_to(views[other]), views[other]
        lenses = (view.camera.intrinsics, voter.camera.intrinsics)
        motion = pixel_motion(len(own), *lenses, pose).astype(np.float32)
        reach = voter.unit / view.unit * (1 + DEPTH_TOLERANCE)
        ballots.append(_ballots(view.depth, motion, voter.depth, reach, labels[other]))
        weights.append(np.exp(-norm(pose[:3, 3]) / PARALLAX_SCALE))
    classes, shares = _count(np.array(ballots), np.array(weights, np.float32))
    spread = POOL_SHARE * len(own)
    window = 2 * int(np.ceil(2.5 * spread)) + 1
    best, winner = np.zeros_like(shares[0]), np.zeros_like(own)
    for class_id, share in zip(classes, shares, strict=True):
        # Voters disagree most about where an edge runs, so nearby pixels pool their votes.
        # Most classes are small, so only the part of the frame around each is worked on.
        left, top, width, height = cv2.boundingRect((share > 0).view(np.uint8))
        part = np.s_[
            max(top - window, 0) : top + height + window,
            max(left - window, 0) : left + width + window,
        ]
        pooled = cv2.GaussianBlur(share[part], (window, window), spread)
        # Classes come in rising order, so a later winner always has the larger id.
        np.maximum(winner[part], (pooled > best[part]) * np.uint8(class_id), out=winner[part])
        np.maximum(best[part], pooled, out=best[part])
    return winner


@njit(nogil=True, cache=True, error_model="numpy")
def _ballots(
    depth: np.ndarray, motion: np.ndarray, their_depth: np.ndarray, reach: float, labels: np.ndarray
) -> np.ndarray:
    """The voter's label for each pixel, and unknown where it does not see that pixel."""
    side = len(depth)
    ballots, landed = np.zeros_like(labels), np.empty((3, side), np.float32)
    for row in range(side):
        for axis in range(3):
            a, b, c, move = motion[axis, 0], motion[axis, 1], motion[axis, 2], motion[axis, 3]
            start = b * np.float32(row) + c
            for column in range(side):
                landed[axis, column] = (a * np.float32(column) + start) * depth[row, column] + move
        for column in range(side):
            landed[0, column] /= landed[2, column]
            landed[1, column] /= landed[2, column]
        for column in range(side):
            x, y, z = landed[0, column], landed[1, column], landed[2, column]
            if z > 0 and depth[row, column] > 0 and 0 <= x < side and 0 <= y < side:
                in_the_way = their_depth[int(y), int(x)]
                if in_the_way == 0 or z <= in_the_way * reach:
                    ballots[row, column] = labels[int(y), int(x)]
    return ballots


@njit(nogil=True, cache=True, error_model="numpy")
def _count(ballots: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes voted for, and each one's share of each pixel. Only the first votes unknown."""
    count, side = ballots.shape[:2]
    slots = np.zeros(CLASS_COUNT, np.intp)
    for ballot in ballots.ravel():
        slots[ballot] = 1
    classes = np.flatnonzero(slots)
    for slot in range(len(classes)):
        slots[classes[slot]] = slot
    shares = np.zeros((len(classes), side, side), np.float32)
    for row in range(side):
        for column in range(side):
            total = weights[0]
            for voter in range(1, count):
                total += weights[voter] * (ballots[voter, row, column] != UNKNOWN)
            for voter in range(count):
                ballot = ballots[voter, row, column]
                if voter == 0 or ballot != UNKNOWN:
                    shares[slots[ballot], row, column] += weights[voter] / total
    return classes, shares
