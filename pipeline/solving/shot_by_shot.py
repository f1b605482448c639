"""Solve a clip's cameras. Each shot, and each part of a long one, is a world of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from math import ceil

import cv2
import numpy as np

from viewshift.core.io.images import stretch_smooth
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.shots import number_shots, thumbnail
from viewshift.pipeline.solving.checks import MIN_FRAMES, TOO_SHORT, fault_of
from viewshift.pipeline.solving.child import reconstruct
from viewshift.pipeline.sources.clip import Clip, Frame
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.solved import NO_WORLD, Solution
from viewshift.pipeline.sources.videos import pixel_aspect

LONGER_SIDE = 640
MOST_FRAMES = 100
"""Solved together. The mapper's time grows faster than their number."""


def solve_clip(clip: Clip) -> Solution:
    windows = [*_windows(clip)]
    images = clip.images(i for window, _ in windows if len(window) >= MIN_FRAMES for i in window)
    worlds, cameras, world = [NO_WORLD] * len(clip.frames), dict[int, list[float]](), 0
    reasons = [TOO_SHORT] * len(clip.frames)
    for window, shape in windows:
        if len(window) < MIN_FRAMES:
            continue
        height, width = _working_shape(clip.frames[window.start].picture, shape)
        greys = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in islice(images, len(window)))
        pieces, why_not = reconstruct(stretch_smooth(grey, height, width) for grey in greys)
        reasons[window.start : window.stop] = why_not
        for piece in sorted(pieces, key=lambda piece: piece.frames):
            indices, focal = [window[i] for i in piece.frames], piece.focal * max(height, width)
            fault = fault_of(piece, [clip.frames[index].time for index in indices])
            for index, pose in zip(indices, piece.poses, strict=True):
                reasons[index] = fault or ""
                if not fault:
                    worlds[index] = world
                    cameras[index] = [focal / width, focal / height, 0.5, 0.5, *chain(*pose[:3])]
            world += not fault
    numbers = [value for index in sorted(cameras) for value in cameras[index]]
    return Solution(worlds, numbers, _account(clip.frames, reasons))


def _windows(clip: Clip) -> Iterator[tuple[range, tuple[int, ...]]]:
    """The frames to solve together, and their shape."""
    greys, thumbnails, shapes = [], [], []
    for image in clip.images():
        greys.append(flow_image(image))
        thumbnails.append(thumbnail(image))
        shapes.append(image.shape[:2])
    shots, start = number_shots(thumbnails, greys, [False] * (len(greys) - 1)), 0
    for (_, shape), members in groupby(zip(shots, shapes, strict=True)):
        count = len([*members])
        for part in np.array_split(np.arange(start, start + count), ceil(count / MOST_FRAMES)):
            yield range(part[0], part[-1] + 1), shape
        start += count


def _working_shape(picture: Picture, shape: tuple[int, ...]) -> list[int]:
    """With square pixels, as the solver has one focal length."""
    sides = shape[0], shape[1] * (pixel_aspect(picture.path, shape) if picture.packet else 1)
    return [max(round(side * min(LONGER_SIDE / max(sides), 1)), 1) for side in sides]


def _account(frames: Sequence[Frame], reasons: Sequence[str]) -> str:
    """Every stretch that has no cameras, under its reason."""
    spans = defaultdict[str, list[str]](list)
    for reason, members in groupby(zip(frames, reasons, strict=True), key=lambda pair: pair[1]):
        names = [_moment(frame) for frame, _ in members]
        spans[reason].append(" to ".join(dict.fromkeys([names[0], names[-1]])))
    return "; ".join(f"no cameras for {', '.join(at)}: {why}" for why, at in spans.items() if why)


def _moment(frame: Frame) -> str:
    return f"{frame.time / 1e6:.1f} s" if frame.picture.packet else frame.picture.name
