"""One pass over a clip's pictures, in which the networks see its key frames.

Each of fusion's two groups has keys of its own, so a pair's frames never share one.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from viewshift.core.geometry.pinhole import relative_pose, turn_degrees
from viewshift.pipeline.annotation.flow import GRID, ClipFlow
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.shots import number_shots, thumbnail
from viewshift.pipeline.annotation.tables import fusion_group
from viewshift.pipeline.sources.clip import Clip, camera_centres

BATCH = 4
JUMP_DEGREES, JUMP_STEPS = 8, 1.5
LEAST_STEP = 0.01
"""In widths. So that a still camera has keys too: what it films may change."""
LOST = 12.0
"""The mean misfit, in grey levels, at which flow has not followed a step."""
FARTHEST_KEY = 4
"""In reaches."""

Predict = Callable[[list[np.ndarray]], Sequence[Any] | np.ndarray]
"""A network: an answer for each of some frames."""
Numbered = tuple[int, np.ndarray]


class Reading:
    """No frame lies farther from a key of its group than `reach`, which is how far the picture
    has moved, in widths. With a reach of 0, every frame is a key."""

    def __init__(self, clip: Clip, reach: float) -> None:
        self.clip, self.reach = clip, reach
        self.greys, self._thumbnails = list[np.ndarray](), list[np.ndarray]()
        self.flow, self.travel = ClipFlow(clip.frames, self.greys), list[float]()
        self.keys = (list[int](), list[int]())
        """Of each group, in order."""

    def ask(self, *networks: Predict) -> list[dict[int, Any]]:
        """Each network's answers, by the index of the key frame."""
        answers = [dict[int, Any]() for _ in networks]
        keys = self._key_frames() if self.reach and networks else self._frames()
        while batch := dict(islice(keys, BATCH)):
            for own, network in zip(answers, networks, strict=True):
                own |= zip(batch, network([*batch.values()]), strict=True)
        return answers

    @cached_property
    def shots(self) -> list[int]:
        return number_shots(self._thumbnails, self.greys, _camera_jumps(self.clip))

    def keys_near(self, index: int, group: int, each_side: int) -> list[int]:
        """Within its shot, and itself if it is one."""
        keys, travel = self.keys[group], self.travel
        first, last = bisect_left(keys, index) - each_side, bisect_right(keys, index) + each_side
        return [
            key
            for key in keys[max(first, 0) : last]
            if self.shots[key] == self.shots[index]
            and abs(travel[key] - travel[index]) <= FARTHEST_KEY * self.reach
        ]

    def _frames(self) -> Iterator[Numbered]:
        for index, image in enumerate(self.clip.images()):
            self.greys.append(flow_image(image))
            self._thumbnails.append(thumbnail(image))
            yield index, image

    def _key_frames(self) -> Iterator[Numbered]:
        for index, image in self._keys_by_travel():
            self.keys[fusion_group(index)].append(index)
            yield index, image
        # Cuts are known only now, and a fade has one after every frame.
        if stranded := [index for index in range(len(self.greys)) if not self._has_key(index)]:
            for index, image in zip(stranded, self.clip.images(stranded), strict=True):
                if not self._has_key(index):
                    insort(self.keys[fusion_group(index)], index)
                    yield index, image

    def _has_key(self, index: int) -> bool:
        near = self.keys_near(index, fusion_group(index), 1)
        return any(abs(self.travel[key] - self.travel[index]) <= self.reach for key in near)

    def _keys_by_travel(self) -> Iterator[Numbered]:
        """Each key is the last frame in reach of the first that has none yet."""
        waiting, last_key = dict[int, tuple[float, Numbered]](), [-np.inf, -np.inf]
        for index, image in self._frames():
            self.travel.append(here := self.travel[-1] + self._step_to(index) if index else 0)
            group = fusion_group(index)
            if group in waiting and here - waiting[group][0] > self.reach:
                yield (key := waiting.pop(group)[1])
                last_key[group] = self.travel[key[0]]
            if here - last_key[group] > self.reach:
                waiting[group] = (waiting[group][0] if group in waiting else here, (index, image))
        yield from (key for _, key in waiting.values())

    def _step_to(self, index: int) -> float:
        flow = self.flow.step(index, index - 1)
        if self.flow.misfit(index, index - 1, flow).mean() > LOST:
            return (FARTHEST_KEY + 1) * self.reach
        return max(float(np.abs(flow.view(np.complex64)).mean()) / GRID, LEAST_STEP)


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
