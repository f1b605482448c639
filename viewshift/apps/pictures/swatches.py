"""An object's colours, continued past its outline and fixed in the scene."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial.transform import Rotation

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.io.images import stretch_smooth

MAX_SIDE, MARGIN = 512, 0.4
RIM_SHARE = 0.012
"""Outlines are never exact, so colours this near to one may be a neighbour's."""
GRAIN_SHARE, GRAIN_REACH, MAX_GRAIN = 0.012, 0.12, 8
ROW_LENGTH = 1024


@dataclass(frozen=True)
class Swatch:
    """A picture and the camera that it is projected from, so a point's colour never changes."""

    colours: np.ndarray
    intrinsics: Intrinsics
    camera_from_scene: Pose

    @classmethod
    def cut(cls, image: np.ndarray, mask: np.ndarray, lens: Intrinsics, pose: Pose) -> "Swatch":
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        shrink, window = (
            min(MAX_SIDE / max(mask.shape), 1),
            np.s_[top : top + height, left : left + width],
        )
        size = np.maximum(np.rint(np.array([width, height]) * shrink), 1).astype(int)
        pad = (MARGIN * size).astype(int) + 4
        padding = [(pad[1], pad[1]), (pad[0], pad[0])]
        cover = stretch_smooth(mask[window].astype(np.float32), size[1], size[0])
        known = np.pad(cover >= 0.9 * cover.max(), padding)
        colours = np.pad(stretch_smooth(image[window], size[1], size[0]), [*padding, (0, 0)])
        scale, reach = size / [width, height], shrink * max(mask.shape)
        full, canvas = np.array(mask.shape[::-1]), size + 2 * pad
        centre = (lens[2:] * full - [left, top]) * scale + pad
        intrinsics = np.concatenate([lens[:2] * full * scale / canvas, centre / canvas])
        return cls(_continued(colours, known, reach), intrinsics, pose)

    @classmethod
    def over(cls, image: np.ndarray, corners: np.ndarray | None) -> "Swatch":
        """Stretched over a box, as seen from the source's place; with no box, its mean colour."""
        if corners is None:
            return cls(stretch_smooth(image, 1, 1), np.ones(4), np.eye(4))
        x, y, z = corners.mean(axis=0)
        turn = Rotation.from_euler("YX", [np.arctan2(x, z), np.arctan2(-y, np.hypot(x, z))])
        seen = corners @ turn.as_matrix()
        slopes = seen[:, :2] / np.maximum(seen[:, 2:], 0.2 * seen[:, 2].mean() + 1e-6)
        focals = 1 / (np.ptp(slopes, axis=0) + 1e-6)
        pose = pinhole.make_pose(turn.as_matrix().T, np.zeros(3))
        return cls(image, np.append(focals, -slopes.min(axis=0) * focals), pose)

    def at(self, points: np.ndarray) -> np.ndarray:
        seen = pinhole.transform(points, self.camera_from_scene)
        seen[:, 2] = np.maximum(seen[:, 2], 1e-3)
        uv = pinhole.project(seen, self.intrinsics)[:, :2].clip(0, 1)
        # OpenCV takes maps of a limited length, so the points are laid out in rows.
        rows = np.resize(uv, (len(uv) // ROW_LENGTH + 1, ROW_LENGTH, 2))
        return sample_smooth(self.colours, rows).reshape(-1, 3)[: len(uv)]


def sample_smooth(image: np.ndarray, uv: np.ndarray) -> np.ndarray:
    # Snapped to 1/32 of a pixel, so that a pixel's own centre gives it back exactly.
    x, y = (np.rint(32 * uv[..., a] * image.shape[1 - a] - 16).astype("f4") / 32 for a in (0, 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _continued(colours: np.ndarray, known: np.ndarray, side: float) -> np.ndarray:
    """Shading spreads smoothly, and the fine grain is mirrored across the outline."""
    inside = cv2.distanceTransform(known.view(np.uint8), cv2.DIST_L2, 3)
    core = inside >= min(RIM_SHARE * side + 1, 0.7 * inside.max())
    pixels = colours.astype(np.float32)
    shading = _spread(pixels * core[..., None], core.astype(np.float32))
    distance, nearest = distance_transform_edt(~core, return_indices=True)
    limits = np.array(core.shape)[:, None, None] - 1
    rows, columns = (2 * nearest - np.indices(core.shape)).clip(0, limits)
    grain = shading - cv2.GaussianBlur(shading, (0, 0), max(GRAIN_SHARE * side, 0.5))
    usable = (core[rows, columns] & ~core) * (1 - distance / (GRAIN_REACH * side)).clip(0, 1)
    shading += grain[rows, columns].clip(-MAX_GRAIN, MAX_GRAIN) * usable[..., None]
    return cv2.convertScaleAbs(shading.clip(min=0))


def _spread(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Push and pull: a gap takes its colour from ever coarser copies of what is known."""
    if max(weights.shape) == 1:
        return weighted / max(float(weights[0, 0]), 1e-9)
    half = [(side + 1) // 2 for side in weights.shape]
    coarse = _spread(stretch_smooth(weighted, *half), stretch_smooth(weights, *half))
    below = stretch_smooth(cv2.blur(coarse, (3, 3)), *weights.shape)
    trust = np.minimum(4 * weights, 1)[..., None]
    return trust * weighted / np.maximum(weights, 1e-9)[..., None] + (1 - trust) * below
