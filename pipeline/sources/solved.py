"""Solved cameras, as the index stores them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewshift.core.geometry.pinhole import make_pose
from viewshift.pipeline.sources.clip import Frame

NO_WORLD = -1


class Solution(NamedTuple):
    worlds: Sequence[int]
    """For each frame."""
    cameras: Sequence[float]
    """For each frame that has a world: fx fy cx cy, and `camera_from_world` as 3x4."""
    reason: str
    """Which frames have none, and why."""


def with_cameras(
    frames: Sequence[Frame], worlds: Sequence[int], cameras: Sequence[float]
) -> list[Frame]:
    placed = list(frames)
    indices = [index for index, world in enumerate(worlds) if world != NO_WORLD]
    for index, row in zip(indices, np.reshape(cameras, (-1, 16)), strict=True):
        matrix = row[4:].reshape(3, 4)
        pose, world = make_pose(matrix[:, :3], matrix[:, 3]), worlds[index]
        placed[index] = replace(
            frames[index], intrinsics=row[:4], camera_from_world=pose, world=world
        )
    return placed
