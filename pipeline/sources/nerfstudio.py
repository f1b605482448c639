"""nerfstudio's `transforms.json`: camera-to-world matrices in OpenGL axes, without times."""

import math
import os
from collections import ChainMap, Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import OPENGL_FROM_OPENCV, Intrinsics, Pose, invert
from viewshift.core.io.images import image_size, name_order
from viewshift.core.io.text import printable, read_json
from viewshift.pipeline.sources.clip import (
    Clip,
    Frame,
    checked_distortion,
    checked_intrinsics,
    listed_pose,
)
from viewshift.pipeline.sources.listings import Listings, or_resized
from viewshift.pipeline.sources.pictures import Picture

FILE_NAMES = ("transforms.json", *(f"transforms_{part}.json" for part in ("train", "val", "test")))
"""Blender's three hold views of one scene, and so are one clip."""
_TERMS = ("k1", "k2", "k3", "k4", "p1", "p2")
"""The order of `distortion_params`."""
_PINHOLE_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL")


def opencv_pose(world_from_camera: object, where: str) -> Pose:
    """`camera_from_world`, in OpenCV's axes."""
    return invert(listed_pose(world_from_camera, where) @ OPENGL_FROM_OPENCV)


@dataclass(frozen=True)
class ListedFrame:
    file_name: str
    settings: Mapping[str, Any]
    """Its own, over those that the frames share."""

    @property
    def where(self) -> str:
        return f"{self.file_name}, frame {self.path('file_path')}"

    def path(self, key: str) -> PurePosixPath:
        text = str(self.settings.get(key, ""))
        return PurePosixPath(printable(text.replace("\\", "/").replace("\0", "")))

    def pose(self) -> Pose:
        if "transform_matrix" not in self.settings:
            raise InputError(f"{self.where} has no transform_matrix")
        return opencv_pose(self.settings["transform_matrix"], self.where)

    def number(self, key: str, default: float | None = None) -> float:
        if (value := self.settings.get(key, default)) is None:
            raise InputError(f"{self.where} has no {key}")
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
        raise InputError(f"{self.where}: {key} is not a finite number")

    def size(self, image: Path, resized: bool) -> tuple[float, float]:
        """The width and height that the lens is stated for."""
        if "w" not in self.settings and not (resized and "fl_x" in self.settings):
            return image_size(image)
        if min(size := (self.number("w"), self.number("h"))) < 1:
            raise InputError(f"{self.where}: w and h must be the image's size in pixels")
        return size

    def intrinsics(self, width: float, height: float) -> Intrinsics:
        fx = self._focal("x", width) or self.number("fl_x")
        centre = self.number("cx", width / 2), self.number("cy", height / 2)
        pixels = np.array([fx, self._focal("y", height) or fx, *centre])
        return checked_intrinsics(pixels / [width, height, width, height], self.where)

    def _focal(self, axis: str, side: float) -> float:
        """0 if it is not stated."""
        if f"fl_{axis}" in self.settings:
            return self.number(f"fl_{axis}")
        slope = math.tan(self.number(f"camera_angle_{axis}", 0) / 2)
        return slope and side / 2 / slope

    def distortion(self) -> tuple[float, ...]:
        model = self.settings.get("camera_model", "OPENCV")
        if self.settings.get("is_fisheye") or model not in _PINHOLE_MODELS:
            raise InputError(
                f"{self.where}: fisheye and panoramic cameras are not read; undistort first"
            )
        terms = self
        if (listed := self.settings.get("distortion_params")) is not None:
            if not isinstance(listed, list) or len(listed) != len(_TERMS):
                raise InputError(f"{self.where}: distortion_params must be {' '.join(_TERMS)}")
            terms = ListedFrame(self.file_name, dict(zip(_TERMS, listed, strict=True)))
        ours = tuple(terms.number(key, 0) for key in ("k1", "k2", "p1", "p2", "k3", "k4"))
        return checked_distortion(ours, self.where)


def listed_frames(content: Any, file_name: str) -> list[ListedFrame]:
    """In name order (2.jpg before 10.jpg)."""
    frames = content.get("frames") if isinstance(content, dict) else None
    if not (frames and isinstance(frames, list) and all(isinstance(f, dict) for f in frames)):
        raise InputError(f"{file_name} has no list of `frames`")
    return sorted((ListedFrame(file_name, ChainMap(f, content)) for f in frames), key=_by_name)


def _by_name(frame: ListedFrame) -> str:
    return name_order(str(frame.path("file_path")))


def _scene_frames(path: Path) -> list[ListedFrame]:
    """Of Blender's files, each image once."""
    if path.name not in FILE_NAMES[1:]:
        return listed_frames(read_json(path), path.name)
    files = [file for file in map(path.with_name, FILE_NAMES[1:]) if file.is_file()]
    frames = {_by_name(f): f for file in files for f in listed_frames(read_json(file), file.name)}
    return [frames[name] for name in sorted(frames)]


def named_folders(path: Path) -> list[Path]:
    """Where its files lie, starting with most of its images. None, if it cannot be read."""
    try:
        frames, keys = _scene_frames(path), ("file_path", "depth_file_path")
        counts = [Counter(f.path(k).parent for f in frames if k in f.settings) for k in keys]
        named = [folder for count in counts for folder, _ in count.most_common()]
        return [or_resized(Path(os.path.normpath(path.parent / folder))) for folder in named]
    except (InputError, OSError):
        return []


def read_clip(name: str, path: Path, frame_rate: float) -> Clip:
    frames, missing, listings = [], [], Listings()
    for row, listed in enumerate(_scene_frames(path)):
        named, pose = path.parent / listed.path("file_path"), listed.pose()
        if (image := listings.find(named)) is None:
            missing.append(named.name)
            continue
        truth, depth = listings.truth(image), listed.path("depth_file_path")
        if depth.name and (found := listings.find(path.parent / depth, "depth")):
            truth["depth"] = found
        width, height = listed.size(image, resized=image.parent != named.parent)
        camera = (row, round(row * 1e6 / frame_rate), listed.intrinsics(width, height), pose)
        lens = (listed.distortion(), "NERFSTUDIO", width / height)
        frames.append(Frame(*camera, Picture(image.name, image), truth, *lens))
    if not frames:
        raise InputError(f"none of the images that {path.name} names exists, such as {missing[0]}")
    return Clip(name, "", tuple(frames), tuple(missing))
