"""Frames to pairs as a competent user would write it, with our networks and our geometry.

One process, one frame at a time, full-size logits, components class by class, and a PNG a frame.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.measure import label
from torch.nn import functional as F

from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels.regions import split_objects
from viewshift.pipeline.annotation.alignment import align_clip
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.tables import Objects
from viewshift.pipeline.annotation.tracking import track_clip
from viewshift.pipeline.pairs.building import AnnotatedFrame, build_rows
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import write_shard
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.sources.clip import Clip


@torch.inference_mode()
def full_size(network: Network, image: np.ndarray) -> torch.Tensor:
    small = stretch_smooth(image, *network.input_size(*image.shape[:2]))
    output = network(network.normalise(small[None])).float()
    return F.interpolate(output, image.shape[:2], mode="bilinear")[0]


def cleaned(labels: np.ndarray) -> np.ndarray:
    large = np.zeros(labels.shape, bool)
    for class_id in np.unique(labels):
        parts = label(labels == class_id)
        large |= (np.bincount(parts.ravel()) >= CleanConfig().min_area * labels.size)[parts] & (
            parts > 0
        )
    return fill_nearest(labels, large)


def annotate(
    clip: Clip, segmenter: Network, depth_net: Network, size: int, folder: Path
) -> list[np.ndarray]:
    """Writes the clip's pairs, and returns its labels as the segmenter gave them."""
    raw, objects, greys, disparities = [], [], [], []
    for number, image in enumerate(clip.images()):
        labels = np.array(segmenter.class_ids, np.uint8)[
            full_size(segmenter, image).max(0).indices.cpu()
        ]
        clean, disparity = cleaned(labels), full_size(depth_net, image)[0].cpu().numpy()
        cv2.imwrite(str(folder / f"{clip.name}-{number}.png"), clean)
        small = stretch_nearest(clean, size, size)
        raw.append(stretch_nearest(labels, size, size))
        objects.append(Objects(small, split_objects(small)))
        greys.append(flow_image(image))
        disparities.append(stretch_smooth(disparity, size, size))
    views, config = align_clip(clip.frames, greys, disparities), PairsConfig()
    tracked = track_clip(objects, views, TrackConfig())
    frames = [
        AnnotatedFrame(*both, None, config.order_margin)
        for both in zip(tracked, views, strict=True)
    ]
    write_shard(
        folder / f"{clip.name}.parquet", build_rows(clip.name, clip.video, frames, config), {}
    )
    return raw
