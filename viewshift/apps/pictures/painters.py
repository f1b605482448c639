"""One interface for "layouts in, images out"."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

import numpy as np

from viewshift.apps.pictures.config import CONTROLNET, DEPTH_CONTROLNET, DIFFUSION_MODEL, Method
from viewshift.core.errors import InputError
from viewshift.scene.shading import lit
from viewshift.scene.view import View

Painter = Callable[[View], np.ndarray]
"""Gives a view's RGB picture. One painter serves one path, and keeps its views alike."""


def needs_network(method: Method | None, photo: np.ndarray | None, prompt: str | None) -> bool:
    """For every view. Such a painter takes every core, and cannot be shared by threads."""
    return _chosen(method, photo, prompt) not in ("lit", "exemplar")


def _chosen(method: Method | None, photo: np.ndarray | None, prompt: str | None) -> Method:
    return method or ("controlnet" if prompt else "spade" if photo is None else "exemplar")


def make_painter(
    method: Method | None,
    photo: np.ndarray | None = None,
    prompt: str | None = None,
    seed: int = 0,
    checkpoint: str | Path | None = None,
    base_model: str | Path | None = None,
    depth_checkpoint: str | Path | None = None,
) -> Painter:
    """`checkpoint` is SPADE's weights, or the ControlNet. Only `lit` needs no torch."""
    method = _chosen(method, photo, prompt)
    if method not in get_args(Method) or seed < 0:
        raise InputError(f"the method is one of {', '.join(get_args(Method))}, with a seed from 0")
    if (method == "controlnet") != bool(prompt):
        raise InputError("controlnet needs a prompt, and no other method takes one")
    if method == "lit":
        return lit
    if prompt:
        from viewshift.apps.pictures.controlnet import make_diffuser

        if photo is not None:
            raise InputError("controlnet takes a prompt, not an exemplar")
        # The default for depth fits the default base alone.
        base = str(base_model or DIFFUSION_MODEL)
        depth = depth_checkpoint or (DEPTH_CONTROLNET if base == DIFFUSION_MODEL else "none")
        names = (str(checkpoint or CONTROLNET), *[str(depth)] * (depth != "none"))
        return make_diffuser(names, base, prompt, seed)
    from viewshift.apps.pictures.exemplar import ExemplarPainter
    from viewshift.apps.pictures.spade import Spade

    spade = Spade.load(checkpoint)
    style = spade.style_of(photo, seed)
    if method == "spade":
        return lambda view: spade.picture(view.layout, style)
    if photo is None:
        raise InputError(
            "the method exemplar needs the photo that the layout describes (--exemplar)"
        )
    return ExemplarPainter(photo, lambda layout: spade.picture(layout, style))
