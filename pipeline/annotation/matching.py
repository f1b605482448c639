"""Matches between two posed frames, from optical flow, and the depth that they imply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, Pose, rays
from viewshift.core.io.images import stretch_smooth

FLOW_WIDTH, CELL, WINDOW, LEVELS = 256, 18, 16, 2
ROUND_TRIP_PIXELS, MIN_TEXTURE = 0.7, 1e-5
MIN_MATCHES = 20
FLOW_NOISE_PIXELS, MAX_OFF_LINE_PIXELS = 0.3, 3.0
POSE_NOISE = 3.0
"""How far a pose's error moves matches along their epipolar lines, for each pixel across them."""
ZOOMS = np.linspace(0.8, 1.25, 19)


@dataclass(frozen=True)
class Parallax:
    """What each match says of its source pixel's inverse depth."""

    uv: np.ndarray
    inverse_depth: np.ndarray
    noise: np.ndarray
    """That inverse depth's standard deviation."""

    @classmethod
    def joined(cls, parts: Sequence["Parallax"]) -> "Parallax":
        nothing = cls(np.zeros((0, 2)), np.zeros(0), np.zeros(0))
        columns = zip(*(vars(part).values() for part in (nothing, *parts)), strict=True)
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Matches:
    uv: np.ndarray
    seen_at: np.ndarray
    intrinsics: tuple[Intrinsics, Intrinsics]
    target_from_source: Pose
    size: np.ndarray

    @cached_property
    def _as_stated(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._solve_anew(1.0)

    def _solve(self, zoom: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._as_stated if zoom == 1 else self._solve_anew(zoom)

    def _solve_anew(self, zoom: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """1 / z in x' x (R x + t / z) = 0, pixels moved for a unit of it, and pixels left over."""
        source, target = (lens * [zoom, zoom, 1, 1] for lens in self.intrinsics)
        turned = rays(self.uv, source) @ self.target_from_source[:3, :3].T
        seen, move = rays(self.seen_at, target)[:, :2], self.target_from_source[:3, 3]
        pixels = target[:2] * self.size / np.maximum(turned[:, 2:], 1e-6)
        shift = (seen * turned[:, 2:] - turned[:, :2]) * pixels
        direction = (move[:2] - seen * move[2]) * pixels
        sensitivity = np.maximum(np.linalg.norm(direction, axis=1), 1e-12)
        inverse_depth = (shift * direction).sum(axis=1) / sensitivity**2
        off_line = np.linalg.norm(shift - inverse_depth[:, None] * direction, axis=1)
        return inverse_depth, sensitivity, off_line

    def misfit(self, zoom: float) -> float:
        return _misfit(self._solve(zoom)[2])

    def parallax(self, zoom: float = 1.0) -> Parallax:
        """Matches far off their epipolar line go; the rest are trusted as far as the pose fits."""
        inverse_depth, sensitivity, off_line = self._solve(zoom)
        if (misfit := _misfit(off_line)) > MAX_OFF_LINE_PIXELS:
            return Parallax.joined([])
        # Rounding in a camera that only turns must not pass for a baseline.
        kept = (off_line < max(1, 2.5 * misfit)) & (sensitivity > 1e-4)
        noise = np.hypot(FLOW_NOISE_PIXELS, POSE_NOISE * misfit) / sensitivity
        return Parallax(self.uv[kept], inverse_depth[kept], noise[kept])


def _misfit(off_line: np.ndarray) -> float:
    return float(np.sort(off_line)[len(off_line) // 2]) if len(off_line) >= MIN_MATCHES else np.inf


def best_zoom(pairs: Sequence[Matches]) -> float:
    """The factor on a clip's focal length that its matches ask for; 1 unless they clearly do.

    RGB-D sets often give the depth camera's lens, and then every turn looks like parallax.
    """
    some = pairs[:: max(len(pairs) // 16, 1)]
    matched = [pair for pair in some if len(pair.uv) >= MIN_MATCHES]

    @cache
    def cost(zoom: float) -> float:
        return sum(min(pair.misfit(zoom), MAX_OFF_LINE_PIXELS) for pair in matched)

    if (stated := cost(1)) <= FLOW_NOISE_PIXELS * len(some):
        return 1.0
    # Every third first, and then those beside the best of them.
    rough = min(range(0, len(ZOOMS), 3), key=lambda at: cost(float(ZOOMS[at])))
    best = float(min(ZOOMS[max(rough - 2, 0) : rough + 3].tolist(), key=cost))
    return best if cost(best) < 0.85 * stated else 1.0


def flow_image(frame: np.ndarray) -> np.ndarray:
    height = max(round(FLOW_WIDTH * frame.shape[0] / frame.shape[1]), 32)
    return stretch_smooth(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), height, FLOW_WIDTH)


def find_corners(grey: np.ndarray, spacing: int = CELL) -> np.ndarray:
    """The (x, y) of each grid cell's best point to follow, so that matches cover the frame."""
    rows, columns = (side // spacing for side in grey.shape)
    strength = cv2.cornerMinEigenVal(grey[: rows * spacing, : columns * spacing], 5)
    cells = (
        strength.reshape(rows, spacing, columns, spacing).swapaxes(1, 2).reshape(rows * columns, -1)
    )
    cell = np.flatnonzero(cells.max(axis=1) > MIN_TEXTURE)
    (row, column), (y, x) = np.divmod(cell, columns), np.divmod(cells[cell].argmax(axis=1), spacing)
    return np.column_stack([column * spacing + x, row * spacing + y]).astype(np.float32)


def match(
    source: np.ndarray,
    corners: np.ndarray,
    target: np.ndarray,
    intrinsics: tuple[Intrinsics, Intrinsics],
    target_from_source: Pose,
    guess: float,
) -> Matches:
    """`guess` is a typical inverse depth: flow then has only the departure from a plane to find."""
    size = np.array(source.shape[::-1])
    homography = plane_homography(size, intrinsics, target_from_source, guess)
    start, end = consistent_flow(source, corners, warped_back(target, source.shape, homography))
    landed = np.c_[end, np.ones(len(end))] @ homography.T
    uv, seen_at = (start + 0.5) / size, (landed[:, :2] / landed[:, 2:] + 0.5) / size
    kept = np.flatnonzero(((seen_at > 0.01) & (seen_at < 0.99)).all(axis=1) & (landed[:, 2] > 0))
    return Matches(uv[kept], seen_at[kept], intrinsics, target_from_source, size)


def warped_back(target: np.ndarray, shape: tuple[int, ...], homography: np.ndarray) -> np.ndarray:
    flags, stretched = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, stretch_smooth(target, *shape)
    return cv2.warpPerspective(
        stretched, homography, shape[::-1], None, flags, cv2.BORDER_REPLICATE
    )


def plane_homography(
    size: np.ndarray, intrinsics: tuple[Intrinsics, Intrinsics], pose: Pose, inverse_depth: float
) -> np.ndarray:
    def to_pixels(values: Intrinsics) -> np.ndarray:
        fx, fy, cx, cy = values * np.tile(size, 2)
        return np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])

    motion = pose[:3, :3] + np.outer(pose[:3, 3], [0, 0, inverse_depth])
    return to_pixels(intrinsics[1]) @ motion @ np.linalg.inv(to_pixels(intrinsics[0]))


def consistent_flow(
    source: np.ndarray, start: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The points whose Lucas-Kanade flow leads back to them, as (x, y) pixels in both frames."""
    if not len(start):
        return start, start
    settings: dict[str, Any] = {
        "winSize": (WINDOW, WINDOW),
        "maxLevel": LEVELS,
        "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        "minEigThreshold": 1e-5,
    }
    end, found, _ = cv2.calcOpticalFlowPyrLK(source, target, start, start.copy(), **settings)
    start, end = start[found.ravel() > 0], end[found.ravel() > 0]
    if not len(start):
        return start, start
    back, again, _ = cv2.calcOpticalFlowPyrLK(target, source, end, end.copy(), **settings)
    good = (again.ravel() > 0) & (np.hypot(*(back - start).T) < ROUND_TRIP_PIXELS)
    return start[good].astype(float), end[good].astype(float)
