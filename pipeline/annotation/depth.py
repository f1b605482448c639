"""A clip's depth, from its frames: shot by shot, aligned to its cameras where it has any."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from viewshift.core.geometry.pinhole import relative_pose, turn_degrees
from viewshift.pipeline.annotation import alignment
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.parallax import camera_centres
from viewshift.pipeline.annotation.shots import number_shots, thumbnail
from viewshift.pipeline.annotation.tables import DepthView
from viewshift.pipeline.sources.clip import Clip

BATCH = 4
JUMP_DEGREES, JUMP_STEPS = 8, 1.5

Predict = Callable[[list[np.ndarray]], np.ndarray]
"""Frames to their relative disparities."""


def depth_of_clip(clip: Clip, size: int, predict: Predict | None) -> list[DepthView]:
    """With nothing to `predict` by, the footage's own depth."""
    greys, thumbnails, maps = list[np.ndarray](), list[np.ndarray](), list[np.ndarray]()
    for batch in clip.image_batches(BATCH):
        greys += map(flow_image, batch)
        thumbnails += map(thumbnail, batch)
        maps += list(predict(batch)) if predict else []
    maps = maps or [frame.read_truth("depth", size) for frame in clip.frames]
    shots = number_shots(thumbnails, greys, _camera_jumps(clip))
    return views_by_shot(clip, shots, greys, maps, given=predict is None)


def views_by_shot(
    clip: Clip,
    shots: Sequence[int],
    greys: Sequence[np.ndarray],
    maps: Sequence[np.ndarray],
    given: bool,
) -> list[DepthView]:
    groups, views = defaultdict[tuple[int, int | None], list[int]](list), dict[int, DepthView]()
    for index, (shot, frame) in enumerate(zip(shots, clip.frames, strict=True)):
        groups[shot, frame.world].append(index)
    for (shot, world), members in groups.items():
        frames = [clip.frames[index] for index in members]
        own_greys, own_maps = ([every[index] for index in members] for every in (greys, maps))
        if world is None:
            each = alignment.measured_view if given else alignment.unaligned_view
            found = [replace(view, status="relative") for view in map(each, frames, own_maps)]
        elif given:
            found = alignment.scale_given_depth(frames, own_greys, own_maps, solved=not clip.posed)
        else:
            found = alignment.align_clip(frames, own_greys, own_maps)
        views |= zip(members, (replace(view, shot=shot) for view in found), strict=True)
    return [views[index] for index in range(len(views))]


def _camera_jumps(clip: Clip) -> list[bool]:
    """Steps at which the camera turns or travels enough to change the picture by itself."""
    if not clip.posed:
        # Its cameras, if it has any, were solved within the shots that this gives.
        return [False] * (len(clip.frames) - 1)
    travel = np.linalg.norm(np.diff(camera_centres(clip.frames), axis=0), axis=1)
    turns = [
        turn_degrees(relative_pose(a.camera_from_world, b.camera_from_world))
        for a, b in pairwise(clip.frames)
    ]
    return ((np.array(turns) > JUMP_DEGREES) | (travel > JUMP_STEPS * np.median(travel))).tolist()
