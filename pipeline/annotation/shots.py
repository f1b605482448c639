"""Cuts between shots. Tracks end at a cut, and no vote or pair crosses one."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from viewshift.core.io.images import stretch_smooth

THUMBNAIL = (12, 16)
MIN_CHANGE, JUMP, NEIGHBOURS = 12.0, 1.8, 3
MIN_INLIERS = 12


def thumbnail(frame: np.ndarray) -> np.ndarray:
    return stretch_smooth(frame[::4, ::4], *THUMBNAIL).astype(np.float32)


def number_shots(
    thumbnails: Sequence[np.ndarray], greys: Sequence[np.ndarray], explained: Sequence[bool]
) -> list[int]:
    """Each frame's shot. `explained` marks steps at which the camera itself jumps.

    A cut changes the picture far more than the steps around it do, and leaves no features that
    match. The second test tells it from a quick pan.
    """
    changes = np.array([np.abs(a - b).mean() for a, b in pairwise(thumbnails)])
    cuts = []
    for step, change in enumerate(changes):
        around = np.r_[changes[:step][-NEIGHBOURS:], changes[step + 1 :][:NEIGHBOURS]]
        sudden = change > max(MIN_CHANGE, JUMP * np.median(around) if len(around) else 0)
        cuts.append(sudden and not explained[step] and not _features_match(*greys[step : step + 2]))
    return np.cumsum([False, *cuts]).tolist()


def _features_match(first: np.ndarray, second: np.ndarray) -> bool:
    finder = cv2.SIFT.create(nfeatures=400, contrastThreshold=0.015)
    (points, codes), (others, other_codes) = (
        finder.detectAndCompute(g, None) for g in (first, second)
    )  # type: ignore[call-overload]
    if min(len(points), len(others)) < MIN_INLIERS:
        return False
    candidates = cv2.BFMatcher().knnMatch(codes, other_codes, k=2)
    clear = [best for best, next_best in candidates if best.distance < 0.8 * next_best.distance]
    if len(clear) < MIN_INLIERS:
        return False
    ends = np.array([(points[m.queryIdx].pt, others[m.trainIdx].pt) for m in clear], np.float32)
    _, inliers = cv2.findHomography(ends[:, 0].copy(), ends[:, 1].copy(), cv2.RANSAC, 5)
    return inliers is not None and int(inliers.sum()) >= MIN_INLIERS
