"""Which of a car's pictures show the same place, found from the pictures alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from viewshift.core.io.images import read_frame, stretch_smooth
from viewshift.core.runtime.progress import progress

WIDTH, FEATURES = 640, 1500
WORDS, MIN_CANDIDATES, PAIR_BUDGET = 64, 10, 5000
RATIO, SLACK_PIXELS, SLACK_DEGREES, SLACK_ZOOM = 0.8, 8, 20, 1.4
MIN_INLIERS = 6  # Unrelated KITTI streets reach 3.


@dataclass(frozen=True)
class _Features:
    points: np.ndarray
    """x, y, size, angle."""
    stored: np.ndarray
    """SIFT's codes as bytes, so that thousands of pictures fit in memory."""

    def codes(self) -> np.ndarray:
        """RootSIFT, of unit length."""
        return np.sqrt(self.stored / self.stored.sum(1, np.float32, keepdims=True).clip(1))


def find_places(pictures: Mapping[str, Path]) -> dict[str, str]:
    """Each picture's place, named after its first picture. Overlaps chain into one place."""
    names = sorted(pictures)
    features = [_features(pictures[name]) for name in progress(names, "features")]
    usable = [at for at, one in enumerate(features) if len(one.points) >= MIN_INLIERS]
    places = DisjointSet(names)
    for pair in progress(_candidates([features[at] for at in usable]), "places"):
        a, b = (usable[at] for at in pair)
        if places.connected(names[a], names[b]):
            continue
        if _inliers(features[a], features[b]) >= MIN_INLIERS:
            places.merge(names[a], names[b])
    first: dict[str, str] = {}
    return {name: first.setdefault(places[name], name) for name in names}


def _features(path: Path) -> _Features:
    grey = cv2.cvtColor(read_frame(path), cv2.COLOR_RGB2GRAY)
    grey = stretch_smooth(grey, max(1, round(WIDTH * len(grey) / grey.shape[1])), WIDTH)
    # Streets are half in deep shade.
    grey = cv2.createCLAHE(2, (8, 2)).apply(grey)
    found, codes = cv2.SIFT.create(FEATURES, contrastThreshold=0.02).detectAndCompute(grey, None)
    points = np.array([(*one.pt, one.size, one.angle) for one in found], np.float32)
    return _Features(points, np.array(codes if found else [], np.uint8).reshape(-1, 128))


def _candidates(features: Sequence[_Features]) -> list[tuple[int, int]]:
    """Each picture with those most like it by VLAD: matching every pair would be quadratic."""
    if len(features) < 2:
        return []
    rng = np.random.default_rng(0)
    some = rng.permutation(len(features))[:50]
    pool = np.concatenate([features[at].codes() for at in some])
    words = rng.permutation(pool)[:WORDS]
    for _ in range(10):  # k-means
        counts, residuals = _residuals(pool, words)
        words += residuals / counts.clip(1)
    summaries = np.empty((len(features), words.size), np.float32)
    for at, one in enumerate(features):
        summaries[at] = _unit(_residuals(one.codes(), words)[1]).ravel()
    summaries = _unit(summaries - summaries.mean(0))
    count = max(MIN_CANDIDATES, PAIR_BUDGET // len(features))
    nearest = np.argsort(-summaries @ summaries.T, kind="stable")[:, : count + 1].tolist()
    return sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row if a != b})


def _residuals(codes: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word, how many codes are nearest to it, and the sum of their offsets from it."""
    nearest = (codes @ words.T - (words**2).sum(1) / 2).argmax(1)
    members = np.eye(len(words), dtype=np.float32)[nearest].T
    counts = members.sum(1, keepdims=True)
    return counts, members @ codes - counts * words


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


def _inliers(first: _Features, second: _Features) -> int:
    """Matches that one shift and zoom explains, which is how driving moves distant things.

    Epipolar geometry is too lax here: the vanishing points of any two roads satisfy it.
    """
    likeness = first.codes() @ second.codes().T
    rows, best = np.arange(len(likeness)), likeness.argmax(1)
    score = likeness[rows, best]
    mutual = score == likeness.max(0)[best]
    likeness[rows, best] = 0
    clear = mutual & (1 - score < RATIO**2 * (1 - likeness.max(1)))
    ours, theirs = first.points[clear], second.points[best[clear]]
    upright = np.abs((ours[:, 3] - theirs[:, 3] + 180) % 360 - 180) < SLACK_DEGREES
    ours, theirs = ours[upright], theirs[upright]
    if len(ours) < 3:
        return 0
    move, agree = cv2.estimateAffinePartial2D(
        ours[:, :2].copy(), theirs[:, :2].copy(), ransacReprojThreshold=SLACK_PIXELS
    )
    if move is None:
        return 0
    growth = np.hypot(*move[:, 0]) * ours[:, 2] / theirs[:, 2]
    kept = (agree[:, 0] > 0) & (growth < SLACK_ZOOM) & (growth > 1 / SLACK_ZOOM)
    # SIFT lists a point once for each of its directions.
    return len(np.unique(ours[kept, :2], axis=0))
