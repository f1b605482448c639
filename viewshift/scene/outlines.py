"""Unknown outlines between regions, and the unknown frame of many maps, are not objects."""

import cv2
import numpy as np

from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.vocabulary import UNKNOWN

OUTLINE_SHARE = 0.03
"""Of the longer side. Anything unknown that is broader is an object of no class."""


def unknown_outlines(layout: np.ndarray) -> np.ndarray:
    unknown = (layout == UNKNOWN).view(np.uint8)
    window = np.ones([2 * max(round(OUTLINE_SHARE * max(layout.shape) / 2), 1) + 1] * 2, np.uint8)
    core = cv2.erode(unknown, window, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return unknown > cv2.dilate(core, window)


def without_outlines(layout: np.ndarray) -> np.ndarray:
    return fill_nearest(layout, ~unknown_outlines(layout))
