"""Dense optical flow through a clip, on a square grid."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from jaxtyping import Float

from viewshift.core.geometry.pinhole import pixel_centres, relative_pose
from viewshift.core.io.images import stretch_smooth
from viewshift.pipeline.annotation.matching import plane_homography, warped_back
from viewshift.pipeline.sources.clip import Camera

GRID, STEPS_KEPT = 128, 128
CELLS = (pixel_centres(GRID, GRID) * GRID - 0.5).astype(np.float32)
Flow = Float[np.ndarray, "grid grid 2"]
"""For each cell of one frame, how far away it lies in another, as (x, y) in cells."""


def sample(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


class ClipFlow:
    """`greys` may still be growing."""

    def __init__(self, cameras: Sequence[Camera], greys: Sequence[np.ndarray]) -> None:
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        finder.setFinestScale(1)

        # Not methods, whose caches would keep the clip alive until the garbage is collected.
        @lru_cache(STEPS_KEPT)
        def step(start: int, end: int) -> Flow:
            return _flow(finder, (cameras[start], cameras[end]), greys[start], greys[end])

        @lru_cache(STEPS_KEPT)
        def picture(index: int) -> np.ndarray:
            return stretch_smooth(greys[index], GRID, GRID).astype(np.float32)

        self.step, self.picture = step, picture

    def between(self, start: int, ends: Sequence[int]) -> dict[int, Flow]:
        """By way of every frame in between, as flow finds only short moves."""
        flows = {start: np.zeros_like(CELLS)}
        for way, last in ((-1, min(ends)), (1, max(ends))):
            for at in range(start, last, way):
                flows[at + way] = flows[at] + sample(self.step(at, at + way), CELLS + flows[at])
        return {end: flows[end] for end in ends}

    def misfit(self, start: int, end: int, flow: Flow) -> Float[np.ndarray, "grid grid"]:
        """In grey levels."""
        return cv2.absdiff(sample(self.picture(end), CELLS + flow), self.picture(start))


def turn_between(source: Camera, target: Camera) -> np.ndarray:
    """As a pose; no move at all where the cameras say nothing of each other."""
    if source.world is None or source.world != target.world:
        return np.eye(4)
    return relative_pose(source.camera_from_world, target.camera_from_world, unit=np.inf)


def _flow(
    finder: cv2.DISOpticalFlow,
    cameras: tuple[Camera, Camera],
    source: np.ndarray,
    target: np.ndarray,
) -> Flow:
    """The cameras' turn is taken out first, which leaves only parallax to find."""
    size, lenses = np.array(source.shape[::-1]), (cameras[0].intrinsics, cameras[1].intrinsics)
    turn = plane_homography(size, lenses, turn_between(*cameras), 0)
    parallax = finder.calc(source, warped_back(target, source.shape, turn), None)  # type: ignore[call-overload]
    across, down = size / GRID
    to_pixels = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
    landed = CELLS + cv2.multiply(cv2.resize(parallax, (GRID, GRID)), (1 / across, 1 / down, 0, 0))
    turned = cv2.perspectiveTransform(landed, np.linalg.inv(to_pixels) @ turn @ to_pixels)
    # After a quarter turn or more, some cells land without end.
    return (turned - CELLS).clip(-GRID, GRID)
