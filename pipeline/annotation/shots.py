"""Cuts and fades between shots. Tracks end there, and no vote or pair crosses one."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from viewshift.core.io.images import stretch_smooth
from viewshift.pipeline.annotation.matching import consistent_flow, find_corners

THUMBNAIL = (12, 16)
MIN_CHANGE, JUMP, NEIGHBOURS = 12.0, 1.8, 3
MIN_INLIERS = 12
FADE_REACHES = (*range(1, 11), 12, 16, 20, 24, 32)
"""Frames from a fade's middle to its ends."""
FADE_DIP, FADE_MISFIT, FADE_RISE = 0.75, 0.45, 1.08
FADE_DRIFT, FADE_FOLLOWED, FADE_CELL = 0.3, 0.3, 12


def thumbnail(frame: np.ndarray) -> np.ndarray:
    return stretch_smooth(frame[::4, ::4], *THUMBNAIL).astype(np.float32)


def number_shots(
    thumbnails: Sequence[np.ndarray], greys: Sequence[np.ndarray], explained: Sequence[bool]
) -> list[int]:
    """Each frame's shot. `explained` marks steps at which the camera itself jumps.

    A cut changes the picture far more than the steps around it do, and leaves no features that
    match. The second test tells it from a quick pan. Each frame within a fade is a shot of its own.
    """
    changes = np.array([np.abs(a - b).mean() for a, b in pairwise(thumbnails)])
    cuts = []
    for step, change in enumerate(changes):
        around = np.r_[changes[:step][-NEIGHBOURS:], changes[step + 1 :][:NEIGHBOURS]]
        sudden = change > max(MIN_CHANGE, JUMP * np.median(around) if len(around) else 0)
        cuts.append(sudden and not explained[step] and not _features_match(*greys[step : step + 2]))
    for first, last in _fades(thumbnails, greys, explained):
        cuts[first:last] = [True] * (last - first)
    return np.cumsum([False, *cuts]).tolist()


def _fades(
    thumbnails: Sequence[np.ndarray], greys: Sequence[np.ndarray], explained: Sequence[bool]
) -> Iterator[tuple[int, int]]:
    """The clean frames on either side of each dissolve, or fade through a plain colour.

    Mixing two pictures weakens their edges, and leaves the ends no features that match. A pan over
    a bare wall does so too. But its frames are no mixture of its ends, and its view moves on.
    """
    edges, fading = np.array([_edge_energy(grey) for grey in greys]), np.zeros(len(greys), bool)
    drift = cache(lambda step: _drift(*greys[step : step + 2]))
    for first, last in _dips(edges):
        if fading[first : last + 1].any() or all(explained[first:last]):
            continue
        mixed = _misfit(thumbnails[first : last + 1]) < FADE_MISFIT
        if not (mixed or sum(map(drift, range(first, last))) < FADE_DRIFT):
            continue
        if _features_match(greys[first], greys[last]):
            continue
        while first > 0 and edges[first - 1] > FADE_RISE * edges[first]:
            first -= 1
        while last < len(edges) - 1 and edges[last + 1] > FADE_RISE * edges[last]:
            last += 1
        fading[first + 1 : last] = True
        yield first, last


def _dips(edges: np.ndarray) -> Iterator[tuple[int, int]]:
    """The ends of each stretch whose middle is much weaker: short ones first, then deep ones."""
    for reach in FADE_REACHES:
        ends = (edges[: -2 * reach] + edges[2 * reach :]) / 2
        depths = edges[reach:-reach] / np.maximum(ends, 1e-9) + (ends == 0)
        for first in np.argsort(depths, kind="stable")[: np.sum(depths < FADE_DIP)].tolist():
            yield first, first + 2 * reach


def _drift(first: np.ndarray, second: np.ndarray) -> float:
    """How far the picture moves, in widths; infinite if most of it cannot be followed."""
    corners = find_corners(first, FADE_CELL)
    start, end = consistent_flow(first, corners, stretch_smooth(second, *first.shape))
    if len(start) < max(FADE_FOLLOWED * first.size / FADE_CELL**2, 1):
        return np.inf
    return float(np.median(np.linalg.norm(end - start, axis=1)) / first.shape[1])


def _edge_energy(grey: np.ndarray) -> float:
    return sum(float(np.mean(np.diff(grey.astype(np.float32), axis=a) ** 2)) for a in (0, 1))


def _misfit(thumbnails: Sequence[np.ndarray]) -> float:
    """How far a frame strays from any mixture of the two ends, over how far apart those are."""
    first, *between, last = (one.ravel() for one in thumbnails)
    change, middle = np.abs(first - last).mean(), between[len(between) // 2]
    # At a cut, the middle is one of the ends.
    if (
        change < MIN_CHANGE
        or min(np.abs(middle - end).mean() for end in (first, last)) < change / 5
    ):
        return np.inf
    ends, frames = np.column_stack([first, last, np.ones_like(first)]), np.transpose(between)
    left_over = ends @ np.linalg.lstsq(ends, frames)[0] - frames
    return float(np.linalg.norm(left_over, axis=0).max() / np.linalg.norm(first - last))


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
