"""A clip's depth, from its frames: shot by shot, aligned to its cameras where it has any."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from viewshift.pipeline.annotation import alignment
from viewshift.pipeline.annotation.carried_depth import carried_disparities
from viewshift.pipeline.annotation.reading import Reading
from viewshift.pipeline.annotation.tables import DepthView


def depth_of_clip(
    reading: Reading, size: int, disparities: Mapping[int, np.ndarray] | None = None
) -> list[DepthView]:
    """With no `disparities` of its key frames, the footage's own depth."""
    clip, shots, greys, given = reading.clip, reading.shots, reading.greys, disparities is None
    if disparities is None:
        maps = [frame.read_truth("depth", size) for frame in clip.frames]
    else:
        maps = [*carried_disparities(reading, disparities)]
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
