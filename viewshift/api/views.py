"""New views of one layout, from Python."""

import warnings
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewshift.api.arguments import as_director, as_photo, as_source
from viewshift.apps.pictures.config import Method
from viewshift.apps.pictures.painters import make_painter, needs_network
from viewshift.core.errors import InputError
from viewshift.core.runtime.threads import in_threads
from viewshift.scene import checks
from viewshift.scene.edits import Edit
from viewshift.scene.following import follow, scene_of
from viewshift.scene.framing import Size
from viewshift.scene.scene import Scene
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
    metres: bool = False,
) -> Scene:
    """The whole place that a layout shows a part of.

    `layout` is H x W ADE20K ids (0 is unknown). `intrinsics` are `fx fy cx cy` over the image's
    size; without them the lens is estimated. `depth` is in any unit, with 0 where missing; with
    `metres`, it sets the scene's scale. `disparity` is a depth net's output, for use in its place.
    `seed` draws the furniture that the layout does not show, and `furnish=False` leaves it out.
    Bad input raises `InputError`, a `ValueError`.
    """
    return scene_of(
        as_source(layout, intrinsics, depth, disparity, metres), checkpoint, seed, furnish
    )


def predict(
    layout: ArrayLike | Scene,
    poses: ArrayLike | str | Path,
    *,
    intrinsics: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    checkpoint: str | Path | None = None,
    seed: int = 0,
    edits: Sequence[Edit | str] = (),
    disparity: ArrayLike | None = None,
    model: str | None = None,
    furnish: bool = True,
    size: Size | None = None,
    metres: bool = False,
) -> Views:
    """The layout, or a scene, as seen from each pose.

    `poses` is N x 4 x 4: each maps source-camera points to target-camera points, with translation
    in units of the source's median depth. It may also be what `--path` takes. `size` is a width
    and a height, in place of the layout's. `model` names the class, as `package.module:Class`,
    that a checkpoint of your own model may load. The rest is as for `lift`.
    """
    direct, source = as_director(poses), as_source(layout, intrinsics, depth, disparity, metres)
    take = follow(
        source, direct, checkpoint, seed, checks.checked_edits(edits), model, furnish, size
    )
    for note in take.notes:
        warnings.warn(note, stacklevel=2)
    return Views.of(take.views(), take.poses, take.frame)


def render(
    views: Views,
    exemplar: ArrayLike | None = None,
    *,
    method: Method | None = None,
    prompt: str | None = None,
    seed: int = 0,
    checkpoint: str | Path | None = None,
    base_model: str | Path | None = None,
    depth_checkpoint: str | Path | None = None,
) -> np.ndarray:
    """The views as N x H x W x 3 RGB bytes; `docs/images.md` compares the methods.

    `exemplar` is an RGB photo. By default it is the one that the source layout describes, and
    its own pixels are carried along. With `method="spade"` it may be any, and gives the style.
    """
    if not isinstance(views, Views):
        raise InputError("render takes the views of predict or of Scene.views")
    photo = None if exemplar is None else as_photo(exemplar)
    paint = make_painter(method, photo, prompt, seed, checkpoint, base_model, depth_checkpoint)
    images = np.empty((*views.layouts.shape, 3), np.uint8)
    spread, each = map if needs_network(method, photo, prompt) else in_threads, iter(views)
    # The first alone, as a painter settles on it.
    for index, image in enumerate(chain(map(paint, islice(each, 1)), spread(paint, each))):
        images[index] = image
    return images
