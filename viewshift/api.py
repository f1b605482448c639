"""New views of one layout, from Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewshift.apps.pictures.config import Method
from viewshift.apps.pictures.painters import make_painter
from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.inputs.source import MAX_SIDE, centred_lens
from viewshift.model.lifted.scene import Origin, View
from viewshift.pipeline.sources.clip import checked_intrinsics, checked_pose
from viewshift.scene.edits import Edit
from viewshift.scene.following import follow
from viewshift.scene.source import Source


@dataclass(frozen=True)
class Views:
    """Each map is N x H x W."""

    layouts: np.ndarray
    instances: np.ndarray
    """An object has one id in every view."""
    depth: np.ndarray
    """In units of the source's median depth."""
    invented: np.ndarray
    """True where the source does not show what is drawn."""
    poses: np.ndarray
    intrinsics: Intrinsics
    origin: Origin | None = field(default=None, repr=False)
    lacks: tuple[str, ...] = ()
    """The maps that the checkpoint's model cannot give, which hold zeros."""

    def __iter__(self) -> Iterator[View]:
        for maps in zip(
            self.layouts, self.instances, self.depth, self.invented, self.poses, strict=True
        ):
            yield View(*maps, self.origin, self.lacks)


def predict(
    layout: ArrayLike,
    poses: ArrayLike,
    *,
    intrinsics: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    disparity: ArrayLike | None = None,
    model: str | None = None,
) -> Views:
    """The layout as seen from each pose.

    `layout` is H x W ADE20K ids (0 is unknown). `poses` is N x 4 x 4: each maps source-camera
    points to target-camera points, with translation in units of the source's median depth.
    `intrinsics` are `fx fy cx cy` over the image's size. `depth` is in any unit, with 0 where
    missing; `disparity` is a depth net's output, for use in its place. `model` names the class,
    as `package.module:Class`, that a checkpoint of your own model may load.
    Bad input raises `InputError`, a `ValueError`.
    """
    ids = _checked_layout(_numbers(layout, "layout"))
    given = (
        None
        if intrinsics is None
        else checked_intrinsics(_numbers(intrinsics, "intrinsics").astype(float), "intrinsics")
    )
    relative = None if disparity is None else _numbers(disparity, "disparity")
    if relative is not None and (
        depth is not None or relative.ndim != 2 or not np.isfinite(relative).all()
    ):
        raise InputError("disparity must be a map of finite numbers, given in place of depth")
    source = Source(ids, centred_lens(*ids.shape) if given is None else given, relative)
    path = _checked_poses(_numbers(poses, "poses"))
    depths = None if depth is None else _checked_depth(_numbers(depth, "depth"), ids.shape)
    shape = (len(path), *ids.shape)
    maps = [np.empty(shape, kind) for kind in (np.uint8, np.uint16, np.float32, bool)]
    views = Views(maps[0], maps[1], maps[2], maps[3], path, source.intrinsics)
    for index, view in enumerate(follow(source, path, checkpoint, seed, edits, depths, model)):
        own = (view.layout, view.instances, view.depth, view.invented)
        for stack, one in zip(maps, own, strict=True):
            stack[index] = one
        views = replace(views, origin=view.origin, lacks=view.lacks)
    return views


def render(
    views: Views,
    exemplar: ArrayLike | None = None,
    *,
    method: Method | None = None,
    prompt: str | None = None,
    seed: int = 0,
    checkpoint: str | Path | None = None,
    base_model: str | Path | None = None,
) -> np.ndarray:
    """The views as N x H x W x 3 RGB bytes; `docs/images.md` compares the methods.

    `exemplar` is an RGB photo. By default it is the one that the source layout describes, and
    its own pixels are carried along. With `method="spade"` it may be any, and gives the style.
    """
    photo = None if exemplar is None else _checked_photo(_numbers(exemplar, "exemplar"))
    paint = make_painter(method, photo, prompt, seed, checkpoint, base_model)
    images = np.empty((*views.layouts.shape, 3), np.uint8)
    for index, view in enumerate(views):
        images[index] = paint(view)
    return images


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} is not an array: {error}") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be an array of numbers, not of {array.dtype}")
    return array


def _checked_layout(layout: np.ndarray) -> np.ndarray:
    if layout.ndim != 2 or not 1 <= min(layout.shape) <= max(layout.shape) <= MAX_SIDE:
        raise InputError(
            f"layout must be H x W class ids, up to {MAX_SIDE} a side, not {layout.shape}"
        )
    wrong = layout[~np.isin(layout, np.arange(CLASS_COUNT))]
    if len(wrong):
        raise InputError(f"layout holds {wrong[0]}; labels are ADE20K ids 1-150, and 0 for unknown")
    return layout.astype(np.uint8)


def _checked_photo(photo: np.ndarray) -> np.ndarray:
    if photo.ndim != 3 or photo.shape[2] not in (3, 4) or photo.dtype != np.uint8 or not photo.size:
        raise InputError(f"exemplar must be H x W x 3 bytes, not {photo.shape} of {photo.dtype}")
    return np.ascontiguousarray(photo[..., :3])


def _checked_poses(poses: np.ndarray) -> np.ndarray:
    poses = poses[None] if poses.ndim == 2 else poses
    if poses.ndim != 3:
        raise InputError(f"poses must be N x 4 x 4, not {poses.shape}")
    return np.array(
        [checked_pose(pose.astype(float), f"pose {i}") for i, pose in enumerate(poses)]
    ).reshape(-1, 4, 4)


def _checked_depth(depth: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if depth.shape != shape:
        raise InputError(f"depth is {depth.shape}, but the layout is {shape}")
    if (depth < 0).any():
        raise InputError("depth has negative values; use 0 where it is missing")
    return np.where(np.isfinite(depth), depth, 0).astype(np.float32)
