"""A view's class colours, shaded so that its solids can be seen."""

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, unproject
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.scene.view import View

LIGHT = np.array([0.35, 0.8, 0.48])
"""The way that it shines, in the source camera's frame, so a surface keeps its shade."""
DARKEST = 40


def shaded(view: View, lens: Intrinsics) -> np.ndarray:
    """RGB bytes."""
    points = unproject(view.depth, lens)
    normals = np.cross(_downward(points.swapaxes(0, 1)).swapaxes(0, 1), _downward(points))
    facing = normals @ (view.pose[:3, :3] @ LIGHT) / (np.linalg.norm(normals, axis=2) + 1e-20)
    light = np.where(view.layout == IDS["sky"], 1, 0.8 + 0.3 * facing)
    return (np.maximum(PALETTE, DARKEST)[view.layout] * light[..., None]).clip(0, 255).astype("u1")


def _downward(points: np.ndarray) -> np.ndarray:
    """Of the steps to the rows above and below, the smaller: it does not cross an outline."""
    padded = np.pad(points, [(1, 1), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    steps = np.diff(padded, axis=0)
    return np.where(np.abs(steps[:-1, :, 2:]) < np.abs(steps[1:, :, 2:]), steps[:-1], steps[1:])
