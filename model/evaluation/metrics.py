"""The measures that `docs/benchmark.md` defines, apart from the pixel tallies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewshift.core.geometry.pinhole import in_frame, reproject, sample_nearest, turn_degrees
from viewshift.core.geometry.warp import splat
from viewshift.core.labels import scores
from viewshift.pipeline.pairs.shards import Pair

VISIBLE_TOLERANCE = 0.05
BOOTSTRAP_ROUNDS = 500


def move_size(pair: Pair) -> float:
    """Radians turned plus median depths travelled: roughly, how far the content shifts."""
    return float(np.radians(turn_degrees(pair.pose)) + np.linalg.norm(pair.pose[:3, 3]))


@dataclass(frozen=True)
class Correspondence:
    uvz: np.ndarray
    """Where each source pixel lands in the target."""
    visible: np.ndarray
    """Source pixels that the target shows."""
    seen: np.ndarray
    """Target pixels that the source shows."""

    @classmethod
    def of(cls, pair: Pair) -> "Correspondence":
        there = (pair.intrinsics, pair.target_intrinsics, pair.pose)
        back = (pair.target_intrinsics, pair.intrinsics, np.linalg.inv(pair.pose))
        return cls(*_landing(pair.source_depth, *there), _landing(pair.target_depth, *back)[1])


def _landing(depth: np.ndarray, *cameras: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    uvz, nearest = reproject(depth, *cameras), splat(depth, *cameras)[1]
    unhidden = uvz[..., 2] <= sample_nearest(nearest, uvz) * (1 + VISIBLE_TOLERANCE)
    return uvz, in_frame(uvz) & (depth > 0) & unhidden


def disagreement(
    first: np.ndarray, into_first: Correspondence, second: np.ndarray, into_second: Correspondence
) -> np.ndarray:
    """VSC's counts: source pixels whose labels differ in two views, and those visible in both."""
    both = into_first.visible & into_second.visible
    differ = sample_nearest(first, into_first.uvz[both]) != sample_nearest(
        second, into_second.uvz[both]
    )
    return np.array([differ.sum(), both.sum()])


@dataclass
class Moments:
    """A running mean and covariance."""

    count: int = 0
    total: Any = 0.0
    products: Any = 0.0

    def add(self, rows: np.ndarray) -> None:
        rows = rows.astype(np.float64)
        self.count += len(rows)
        self.total, self.products = self.total + rows.sum(axis=0), self.products + rows.T @ rows

    def gaussian(self) -> tuple[np.ndarray, np.ndarray]:
        mean = self.total / self.count
        return mean, (self.products - self.count * np.outer(mean, mean)) / (self.count - 1)


def frechet_distance(a: Moments, b: Moments) -> float:
    if min(a.count, b.count) < 2:
        return float("nan")
    (mean_a, cov_a), (mean_b, cov_b) = a.gaussian(), b.gaussian()
    shared = np.sqrt(np.linalg.eigvals(cov_a @ cov_b).real.clip(min=0)).sum()
    return max(float(((mean_a - mean_b) ** 2).sum() + np.trace(cov_a + cov_b) - 2 * shared), 0.0)


def bootstrap_miou(by_video: scores.Tally) -> np.ndarray:
    """mIoU under resampled videos. Every method gets the same draws, so they can be paired."""
    count = len(by_video)
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), BOOTSTRAP_ROUNDS)
    return np.array([scores.mean_iou(total) for total in np.tensordot(draws, by_video, 1)])
