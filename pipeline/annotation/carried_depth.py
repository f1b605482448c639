"""Every frame's disparity, from those of the key frames, carried along the flow."""

from collections.abc import Iterator, Mapping

import numpy as np

from viewshift.core.geometry.pinhole import pixel_centres, rays
from viewshift.pipeline.annotation.alignment import standardised
from viewshift.pipeline.annotation.carrying import in_keys
from viewshift.pipeline.annotation.flow import sample, turn_between
from viewshift.pipeline.annotation.reading import Reading

DEPTH_REACH = 0.02
"""The travel, in widths, at which a key's weight is halved."""
DEPTH_SPREAD = 0.2
"""A disparity's shift is not known yet, so it is given about a room's spread."""


def carried_disparities(
    reading: Reading, disparities: Mapping[int, np.ndarray]
) -> Iterator[np.ndarray]:
    """From the nearest key on each side, of either group: depth gives no pair's answer away."""
    frames, side = reading.clip.frames, len(next(iter(disparities.values())))
    for index, frame in enumerate(frames):
        if index in disparities:
            yield disparities[index]
            continue
        near = sorted(key for group in (0, 1) for key in reading.keys_near(index, group, 1))
        keys = [key for key in near if key < index][-1:] + [key for key in near if key > index][:1]
        places, weights = zip(*in_keys(reading, index, keys, side, DEPTH_REACH), strict=True)
        directions, maps = rays(pixel_centres(side, side), frame.intrinsics), []
        for key, landed in zip(keys, places, strict=True):
            inverse_depth = (1 + DEPTH_SPREAD * standardised(disparities[key])).astype(np.float32)
            # Depth is measured along the camera's axis, so a turn alone changes it.
            slant = directions @ turn_between(frame, frames[key])[2, :3]
            maps.append(sample(inverse_depth, landed) * slant.astype(np.float32))
        yield maps[0] if len(maps) == 1 else _blended(np.array(maps), np.array(weights))


def _blended(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each has a scale and a shift of its own, which are matched where both are trusted."""
    trust = weights.min(axis=0) / weights.min(axis=0).sum()
    maps -= (maps * trust).sum(axis=(1, 2), keepdims=True)
    maps /= (np.abs(maps) * trust).sum(axis=(1, 2), keepdims=True) + 1e-9
    return (maps * weights).sum(axis=0) / weights.sum(axis=0)
