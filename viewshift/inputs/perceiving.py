"""A photo's layout and depth, from the networks."""

from pathlib import Path

import numpy as np

from viewshift.pipeline.annotation.cleanup import remove_specks
from viewshift.pipeline.annotation.config import CleanConfig
from viewshift.pipeline.perception.loading import load_network

DISPARITY_SIDE = 128


def perceive(
    photo: np.ndarray, segmenter: str | Path, depth_net: str | Path | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The layout at the photo's size, and its relative disparity."""
    labels = load_network(segmenter, "labels").labels([photo], *photo.shape[:2])[0]
    layout = remove_specks(labels, CleanConfig().min_area)
    if depth_net is None:
        return layout, None
    return layout, load_network(depth_net, "depth").disparity(
        [photo], DISPARITY_SIDE, DISPARITY_SIDE
    )[0]
