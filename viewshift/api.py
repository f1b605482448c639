"""New views of one layout, from Python."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewshift.apps.pictures.config import Method
from viewshift.core.errors import InputError
from viewshift.scene import checks
from viewshift.scene.edits import Edit
from viewshift.scene.following import estimate_lens, follow, scene_of
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import Views


def lift(
    layout: ArrayLike | Scene,
    *,
    intrinsics: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    seed: int = 0,
    furnish: bool = True,
    disparity: ArrayLike | None = None,
    checkpoint: str | Path | None = None,
) -> Scene:
    """The whole place that a layout shows a part of.

    `layout` is H x W ADE20K ids (0 is unknown). `intrinsics` are `fx fy cx cy` over the image's
    size; without them the lens is estimated. `depth` is in any unit, with 0 where missing;
    `disparity` is a depth net's output, for use in its place. `seed` draws the furniture that
    the layout does not show, and `furnish=False` leaves it out.
    Bad input raises `InputError`, a `ValueError`.
    """
    return scene_of(_source(layout, intrinsics, depth, disparity), checkpoint, seed, furnish)


def predict(
    layout: ArrayLike | Scene,
    poses: ArrayLike,
    *,
    intrinsics: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit] = (),
    disparity: ArrayLike | None = None,
    model: str | None = None,
    furnish: bool = True,
) -> Views:
    """The layout, or a scene, as seen from each pose.

    `poses` is N x 4 x 4: each maps source-camera points to target-camera points, with translation
    in units of the source's median depth. `model` names the class, as `package.module:Class`,
    that a checkpoint of your own model may load. The rest is as for `lift`.
    """
    path = checks.checked_poses(poses)
    source = _source(layout, intrinsics, depth, disparity)
    views = follow(source, path, checkpoint, seed, checks.checked_edits(edits), model, furnish)
    return Views.of(views, path, source.layout.shape, source.intrinsics)


def _source(
    layout: ArrayLike | Scene,
    intrinsics: ArrayLike | None,
    depth: ArrayLike | None,
    disparity: ArrayLike | None,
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
    return Source(ids, estimate_lens(ids) if lens is None else lens, relative, depth=depths)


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
    # Here, so that scenes are drawn without torch.
    from viewshift.apps.pictures.painters import make_painter

    if not isinstance(views, Views):
        raise InputError("render takes the views of predict or of Scene.views")
    photo = None if exemplar is None else _checked_photo(checks.numbers(exemplar, "exemplar"))
    paint = make_painter(method, photo, prompt, seed, checkpoint, base_model)
    images = np.empty((*views.layouts.shape, 3), np.uint8)
    for index, view in enumerate(views):
        images[index] = paint(view)
    return images


def _checked_photo(photo: np.ndarray) -> np.ndarray:
    if photo.ndim != 3 or photo.shape[2] not in (3, 4) or photo.dtype != np.uint8 or not photo.size:
        raise InputError(f"exemplar must be H x W x 3 bytes, not {photo.shape} of {photo.dtype}")
    return np.ascontiguousarray(photo[..., :3])
