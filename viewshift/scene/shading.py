"""Light on a scene's solids. A point's colour is the same from every side, so nothing flickers."""

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.pinhole import transform
from viewshift.core.labels.colours import coloured
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.scene.view import View

LIGHT = np.array([0.84, 0.62, 1.0])
"""On faces across x, y and z. A face's two sides are lit alike, as meshes may run either way."""
SMALL_FACE = 0.002
"""In square metres. Smaller faces share their neighbours' light, or they would shimmer."""
LAMP, LAMP_REACH = np.array([0, -0.3, 0.5]), 1.1
"""In the source camera's frame, and in median depths."""
LIT, UNLIT = 1.12, 0.68
COLOURS = (0.55 * PALETTE + 0.45 * 190).astype(np.uint8)
COLOURS[[IDS[name] for name in ("wall", "ceiling", "floor", "sky", "windowpane")]] = [
    (255, 246, 228),
    (240, 238, 232),
    (168, 132, 98),
    (176, 208, 240),
    (200, 232, 255),
]


def face_shades(mesh: Mesh) -> np.ndarray:
    """From 0 to 255."""
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    squares = np.cross(b - a, c - a) ** 2 + 1e-24
    own, areas = squares @ LIGHT / squares.sum(axis=1), np.sqrt(squares.sum(axis=1)) / 2
    corners, weights = mesh.faces.ravel(), np.minimum(areas, SMALL_FACE).repeat(3)
    shared = np.bincount(corners, own.repeat(3) * weights)[mesh.faces].sum(axis=1)
    shared = shared / np.bincount(corners, weights)[mesh.faces].sum(axis=1)
    share = areas / (areas + SMALL_FACE)
    return np.rint(255 * (share * own + (1 - share) * shared)).astype(np.int32)


def lit(view: View) -> np.ndarray:
    """RGB bytes."""
    if view.lacks:
        raise InputError("a lit picture needs views of a scene")
    (fx, fy, cx, cy), (height, width) = view.intrinsics, view.depth.shape
    x = (((np.arange(width) + 0.5) / width - cx) / fx).astype(np.float32)
    y = (((np.c_[:height] + 0.5) / height - cy) / fy).astype(np.float32)
    z, lamp = view.depth, transform(LAMP, view.pose).tolist()
    squares = (x * z - lamp[0]) ** 2 + (y * z - lamp[1]) ** 2 + (z - lamp[2]) ** 2
    light = (UNLIT / 255 + (LIT - UNLIT) / 255 / (1 + squares / LAMP_REACH**2)) * view.shade
    light[view.layout == IDS["sky"]] = 1
    colours = coloured(view.layout, COLOURS)
    return cv2.multiply(colours, cv2.merge([light] * 3), dtype=cv2.CV_8U)
