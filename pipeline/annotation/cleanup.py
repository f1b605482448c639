"""Clean labels: steadied across frames, without specks or pinholes, and split into objects."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewshift.core.labels.regions import Regions, split_objects
from viewshift.pipeline.annotation.config import CleanConfig
from viewshift.pipeline.annotation.fusion import fuse
from viewshift.pipeline.annotation.tables import UNFUSED, DepthView, Objects, fusion_group


def remove_specks(labels: np.ndarray, min_area: float) -> np.ndarray:
    """A hole is a speck of another class, or of unknown, so one pass serves for both."""
    regions = Regions.of(labels)
    small = regions.areas() < min_area * labels.size
    if small.all() or not small.any():
        return labels
    # OpenCV's nearest pixel is approximate, and four times as fast as SciPy's.
    specks, by_pixel, clean = regions.painted(small), cv2.DIST_LABEL_PIXEL, labels.copy()
    _, nearest = cv2.distanceTransformWithLabels(
        specks.view(np.uint8), cv2.DIST_L2, 5, labelType=by_pixel
    )
    clean[specks] = labels[~specks][nearest[specks] - 1]
    return clean


def clean_clip(
    labels: Sequence[np.ndarray],
    views: Sequence[DepthView],
    config: CleanConfig,
    carried: bool = False,
) -> list[Objects]:
    frames = []
    for index, own in enumerate(labels):
        fused = fuse(labels, views, index, config.fuse_seconds) if config.fuse_seconds else own
        clean = remove_specks(fused, config.min_area)
        group = fusion_group(index) if config.fuse_seconds or carried else UNFUSED
        frames.append(Objects(clean, split_objects(clean), group))
    return frames
