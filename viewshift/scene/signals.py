"""A view's depth and edges as the grey pictures that generators are steered by."""

from collections.abc import Iterable

import cv2
import numpy as np

from viewshift.core.labels.regions import describe_objects
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.view import View

CREASE, STEP = 30, 0.08
"""The least change of shade out of 255, and of depth as a share, that makes a line."""
SPECK = 0.015
"""Lines shorter than this share of the view's height are left out."""


def depth_range(views: Iterable[View]) -> tuple[float, float]:
    """The least and the most inverse depth, but for a few pixels of each view."""
    ranges = np.array([np.percentile(1 / view.depth, [0, 99.8]) for view in views])
    return ranges[:, 0].min(), max(ranges[:, 1].max(), 1.01 * ranges[:, 0].min())


def nearness(view: View, scale: tuple[float, float]) -> np.ndarray:
    """Inverse depth: white is near."""
    return (
        ((1 / view.depth - scale[0]) * (255 / (scale[1] - scale[0])) + 0.5)
        .clip(0, 255)
        .astype("u1")
    )


def to_generate(view: View) -> np.ndarray:
    """White where the view is invented, but for cracks and specks, which would only flicker."""
    return cv2.morphologyEx(
        view.invented * np.uint8(255), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )


def edges(view: View) -> np.ndarray:
    """White lines of one pixel: outlines, creases, and where an object hides itself."""
    lines, near = np.zeros(view.layout.shape, bool), 1 / view.depth
    # The sky is drawn as a box, whose corners are not to show.
    shades = view.shade * (view.layout != IDS["sky"])
    for own, ids, shade, z in (
        (lines, view.instances, shades, near),
        (lines.T, view.instances.T, shades.T, near.T),
    ):
        own[1:] |= (ids[1:] != ids[:-1]) | (
            np.abs(shade[1:] - shade[:-1].astype(np.int16)) > CREASE
        )
        # Inverse depth is linear across a plane, so a step is where its slope breaks both ways.
        slopes = np.abs(np.diff(z, axis=0))
        own[2:-1] |= slopes[1:-1] - np.maximum(slopes[:-2], slopes[2:]) > STEP * z[2:-1]
    strokes = cv2.connectedComponents(lines.view(np.uint8))[1]
    long = describe_objects(strokes, strokes)[2][:, 2:] * lines.shape >= SPECK * len(lines) - 1e-3
    drawn, at = np.zeros(lines.shape, np.uint8), np.flatnonzero(lines)
    drawn.put(at[long.any(axis=1)[strokes.take(at) - 1]], 255)
    return drawn
