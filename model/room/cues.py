"""What geometry alone says about each pixel, given a camera. Lengths are in camera heights."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from skimage.measure import label

from viewshift.core.geometry.pinhole import Intrinsics, camera_at, pixel_centres, rays
from viewshift.core.labels.kinds import IS_GROUND, LIKE
from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes.room_views import SIDE

CUES, DEPTH_CUES = 30, 8
"""The first few are logs of depths that the pixel would have under one assumption or another."""
GRID = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[1::2, ::2].ravel()
"""The pixels whose cues the convolutions get."""
_CEILING = IDS["ceiling"]
_CENTRES = pixel_centres(SIDE, SIDE)


@dataclass(frozen=True)
class Stance:
    """A camera in its room's frame, which has z up and its walls along x and y."""

    lens: Intrinsics
    heading: float = 0
    pitch: float = 0.1
    roll: float = 0
    knows_lens: bool = True
    knows_angles: bool = False

    def room_from_camera(self) -> np.ndarray:
        return camera_at(np.zeros(3), self.heading, self.pitch, self.roll)[:3, :3].T

    def directions(self, uv: np.ndarray = _CENTRES) -> np.ndarray:
        """Rays of depth 1, along the room's axes."""
        flat = rays(uv, self.lens).reshape(-1, 3) @ self.room_from_camera().T.copy()
        return flat.reshape(*uv.shape[:-1], 3)


def describe(layout: np.ndarray, stance: Stance, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """The classes that the network knows, the cues of `GRID` and of `points`, and the number of
    each point's region."""
    classes = LIKE[layout]
    regions = label(classes, background=-1, connectivity=2).astype(np.int32)
    cues = _cues(classes, regions, IS_GROUND, stance.directions(), np.append(GRID, points))
    cues[:, -3:] = np.log(stance.lens[:2].prod()) / 2 + 0.3, stance.knows_lens, stance.knows_angles
    numbers = np.unique(regions.ravel()[points], return_inverse=True)[1]
    return classes, cues[: len(GRID)].reshape(SIDE // 2, -1, CUES), cues[len(GRID) :], numbers


@njit(nogil=True, cache=True, fastmath=True)
def _cues(
    classes: np.ndarray, regions: np.ndarray, ground: np.ndarray, ray: np.ndarray, at: np.ndarray
) -> np.ndarray:
    side, count = len(classes), regions.max() + 1
    level = np.sqrt(ray[:, :, 0] ** 2 + ray[:, :, 1] ** 2) + 1e-3
    slope = ray[:, :, 2] / level
    # Down each column: the slope where the ground starts, and where the pixel's own run ends.
    floor, run, roof = np.zeros((side, side)), np.zeros((side, side)), np.zeros((side, side))
    for x in range(side):
        floor_at = run_at = roof_at = 9.0
        for y in range(side - 1, -1, -1):
            edge = (slope[y, x] + slope[min(y + 1, side - 1), x]) / 2
            if y == side - 1 or classes[y, x] != classes[y + 1, x]:
                run_at = edge
                if y < side - 1 and ground[classes[y + 1, x]]:
                    floor_at = edge
            floor[y, x], run[y, x] = floor_at, run_at
        for y in range(side):
            if y and classes[y - 1, x] == _CEILING:
                roof_at = (slope[y, x] + slope[y - 1, x]) / 2
            roof[y, x] = roof_at
    top, left, lowest = np.full(count, side), np.full(count, side), np.full(count, 9.0)
    bottom, right, highest = np.zeros(count), np.zeros(count), np.full(count, -9.0)
    area, grounded = np.zeros(count), np.zeros(count)
    for y in range(side):
        for x in range(side):
            r = regions[y, x]
            top[r], left[r] = min(top[r], y), min(left[r], x)
            bottom[r], right[r] = max(bottom[r], y + 1), max(right[r], x + 1)
            lowest[r], highest[r] = min(lowest[r], run[y, x]), max(highest[r], slope[y, x])
            area[r] += 1
            grounded[r] = max(grounded[r], 1.0 * (floor[y, x] == run[y, x]))
    step_x = np.sqrt(((ray[0, 1] - ray[0, 0]) ** 2).sum())
    step_y = np.sqrt(((ray[1, 0] - ray[0, 0]) ** 2).sum())
    out = np.zeros((len(at), CUES), np.float32)
    for i in range(len(at)):
        y, x = at[i] // side, at[i] % side
        r, flat, cue = regions[y, x], level[y, x], out[i]
        width, height = right[r] - left[r], bottom[r] - top[r]
        has_floor, has_roof = floor[y, x] < 9, roof[y, x] < 9
        cue[0] = -np.log(max(abs(ray[y, x, 2]), 0.02)) - 1
        cue[1] = has_floor * (-np.log(max(-floor[y, x], 0.02) * flat) - 1)
        cue[2] = has_roof * (-np.log(max(roof[y, x], 0.02) * flat) - 1)
        cue[3] = -np.log(max(-run[y, x], 0.02) * flat) - 1
        cue[4] = -np.log(max(-lowest[r], 0.02) * flat) - 1
        cue[5] = -np.log(max(abs(ray[y, x, 0]), 0.05))
        cue[6] = -np.log(max(abs(ray[y, x, 1]), 0.05)) - 1
        cue[7] = -np.log(height * step_y) / 2 - 0.5
        cue[8], cue[9] = -np.log(width * step_x) / 2 - 0.5, np.log(flat)
        cue[10], cue[11] = ray[y, x, 0] / flat, 2 * ray[y, x, 1] / flat
        cue[12], cue[13] = 2 * np.arctan(slope[y, x]), 2 * np.arctan(highest[r])
        cue[14], cue[15] = 2 * np.arctan(lowest[r]), area[r] / (width * height)
        cue[16], cue[17], cue[18] = has_floor, has_roof, grounded[r]
        cue[19], cue[20] = left[r] == 0, right[r] == side
        cue[21], cue[22] = top[r] == 0, bottom[r] == side
        cue[23], cue[24] = 2 * (x + 0.5 - left[r]) / width - 1, 2 * (y + 0.5 - top[r]) / height - 1
        cue[25], cue[26] = 2 * x / side - 1, 2 * y / side - 1
    return out
