"""The arrays that callers bring, as checked arrays or as one clear error."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.pipeline.sources.clip import checked_intrinsics, checked_pose
from viewshift.scene.edit_text import parse_edit
from viewshift.scene.edits import Edit

MAX_SIDE = 4096


def numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} is not an array: {error}") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be an array of numbers, not of {array.dtype}")
    return array


def checked_layout(values: ArrayLike) -> np.ndarray:
    if isinstance(values, str | Path) or hasattr(values, "layout"):
        raise InputError("layout must be an array of ids, such as read_source(path).layout")
    layout = numbers(values, "layout")
    if layout.ndim != 2 or not 1 <= min(layout.shape) <= max(layout.shape) <= MAX_SIDE:
        raise InputError(
            f"layout must be H x W class ids, up to {MAX_SIDE} a side, not {layout.shape}"
        )
    wrong = layout[~np.isin(layout, np.arange(CLASS_COUNT))]
    if len(wrong):
        raise InputError(f"layout holds {wrong[0]}; labels are ADE20K ids 1-150, and 0 for unknown")
    return layout.astype(np.uint8)


def checked_lens(values: ArrayLike) -> Intrinsics:
    return checked_intrinsics(numbers(values, "intrinsics").astype(float), "intrinsics")


def checked_poses(values: ArrayLike) -> np.ndarray:
    poses = numbers(values, "poses")
    poses = poses[None] if poses.ndim == 2 else poses
    if poses.ndim != 3:
        raise InputError(f"poses must be N x 4 x 4, not {poses.shape}")
    return np.array(
        [checked_pose(pose.astype(float), f"pose {i}") for i, pose in enumerate(poses)]
    ).reshape(-1, 4, 4)


def checked_depth(values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    depth = numbers(values, "depth")
    if depth.shape != shape:
        raise InputError(f"depth is {depth.shape}, but the layout is {shape}")
    if (depth < 0).any():
        raise InputError("depth has negative values; use 0 where it is missing")
    return np.where(np.isfinite(depth), depth, 0).astype(np.float32)


def checked_disparity(values: ArrayLike, with_depth: bool) -> np.ndarray:
    disparity = numbers(values, "disparity")
    if with_depth or disparity.ndim != 2 or not disparity.size or not np.isfinite(disparity).all():
        raise InputError("disparity must be a map of finite numbers, given in place of depth")
    return disparity


def checked_seed(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    return int(seed)


def checked_edits(edits: object) -> list[Edit]:
    """One, or any nesting of lists of them."""
    if isinstance(edits, Edit):
        return [edits]
    if isinstance(edits, str):
        return [parse_edit(edits)]
    if not isinstance(edits, Iterable):
        raise InputError(f"an edit is a viewshift.Edit or its text, not {type(edits).__name__}")
    return [edit for some in edits for edit in checked_edits(some)]
