"""What callers pass, as the records that the rest works on."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewshift.core.errors import InputError
from viewshift.inputs.paths import read_path
from viewshift.inputs.source import read_photo
from viewshift.scene import checks
from viewshift.scene.following import Director, estimate_lens
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source


def as_source(
    layout: ArrayLike | Scene,
    intrinsics: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    disparity: ArrayLike | None = None,
    in_metres: bool = False,
) -> Source:
    lens = None if intrinsics is None else checks.checked_lens(intrinsics)
    if isinstance(layout, Scene):
        other_lens = lens is not None and not np.allclose(lens, layout.intrinsics)
        if other_lens or depth is not None or disparity is not None:
            raise InputError("a scene has its own lens and depth; lift its layout to change them")
        return Source.of_scene(layout)
    ids = checks.checked_layout(layout)
    relative = None if disparity is None else checks.checked_disparity(disparity, depth is not None)
    depths = None if depth is None else checks.checked_depth(depth, ids.shape)
    source = Source(
        ids, estimate_lens(ids) if lens is None else lens, relative, lens_is_estimated=lens is None
    )
    return source if depths is None else source.with_depth(depths, in_metres)


def as_director(
    path: str | Path | ArrayLike | Director,
    amount: float | str | None = None,
    frames: int | None = None,
    scene_depth: float | None = None,
) -> Director:
    if callable(path):
        return path
    if isinstance(path, str | Path):
        return read_path(path, amount, frames, scene_depth)
    poses = checks.checked_poses(path)
    if amount is not None or scene_depth is not None or frames not in (None, len(poses)):
        raise InputError("amount, frames and scene_depth go with a path's text, not with poses")
    return lambda _: (poses, [])


def as_photo(values: ArrayLike | str | Path) -> np.ndarray:
    if isinstance(values, str | Path):
        return read_photo(values)
    photo = checks.numbers(values, "exemplar")
    if photo.ndim != 3 or photo.shape[2] not in (3, 4) or photo.dtype != np.uint8 or not photo.size:
        raise InputError(f"exemplar must be H x W x 3 bytes, not {photo.shape} of {photo.dtype}")
    return np.ascontiguousarray(photo[..., :3])
