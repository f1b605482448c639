"""The plain depth warp: one point a pixel through a z-buffer, then the nearest pixel in gaps."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.ndimage import distance_transform_edt

from viewshift.core.geometry.pinhole import Intrinsics, Pose, in_frame, reproject


def splat(
    depth: Float[np.ndarray, "h w"],
    source: Intrinsics,
    target: Intrinsics,
    target_from_source: Pose,
) -> tuple[Int[np.ndarray, "h w"], Float[np.ndarray, "h w"]]:
    """For each target pixel, the flat index of the nearest source pixel on it, and its depth.

    They are -1 and infinity where none lands. Source pixels of depth 0 are left out.
    """
    height, width = depth.shape
    uvz = reproject(depth, source, target, target_from_source)
    sources = np.flatnonzero(in_frame(uvz) & (depth > 0))
    u, v, z = uvz.reshape(-1, 3)[sources].T
    targets = (v * height).astype(np.intp) * width + (u * width).astype(np.intp)
    nearest = np.full(height * width, np.inf)
    np.minimum.at(nearest, targets, z)
    wins = z == nearest[targets]
    index = np.full(height * width, -1)
    index[targets[wins]] = sources[wins]
    return index.reshape(height, width), nearest.reshape(height, width)


def fill_nearest(
    image: np.ndarray, known: Bool[np.ndarray, "h w"], spacing: tuple[float, float] | None = None
) -> np.ndarray:
    """`image` with every pixel that is not known taken from the nearest one that is."""
    if known.all() or not known.any():
        return image
    rows, columns = distance_transform_edt(
        ~known, spacing, return_distances=False, return_indices=True
    )
    return image[rows, columns]


def warp_layout(
    layout: Int[np.ndarray, "h w"],
    depth: Float[np.ndarray, "h w"],
    source: Intrinsics,
    target: Intrinsics,
    target_from_source: Pose,
) -> Int[np.ndarray, "h w"]:
    """The layout in the target view; all unknown if the two views share nothing."""
    index, _ = splat(depth, source, target, target_from_source)
    return fill_nearest(np.where(index >= 0, layout.ravel()[index], 0), index >= 0)
