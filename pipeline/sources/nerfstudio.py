"""nerfstudio's `transforms.json`: camera-to-world matrices in OpenGL axes, without times."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert
from viewshift.core.io.images import image_size, name_order
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.clip import (
    Clip,
    Frame,
    Listings,
    checked_intrinsics,
    checked_pose,
)
from viewshift.pipeline.sources.pictures import Picture

FILE_NAME = "transforms.json"
_OPENGL_FROM_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])
_PINHOLE_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL")


def read_entries(path: Path) -> list[dict[str, Any]]:
    """Each frame's settings over the shared ones, in name order (2.jpg before 10.jpg)."""
    try:
        shared = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not JSON: {error}") from error
    frames = shared.pop("frames", None) if isinstance(shared, dict) else None
    if not (frames and isinstance(frames, list) and all(isinstance(f, dict) for f in frames)):
        raise InputError(f"{path.name} has no list of `frames`")

    entries = (shared | frame for frame in frames)
    return sorted(entries, key=lambda entry: name_order(str(_relative(entry, "file_path"))))


def _relative(entry: dict[str, Any], key: str) -> PurePosixPath:
    return PurePosixPath(str(entry.get(key, "")).replace("\\", "/"))


@contextmanager
def _naming_the_frame(entry: dict[str, Any]) -> Iterator[str]:
    where = f"{FILE_NAME}, frame {entry.get('file_path', '')}"
    try:
        yield where
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{where} has no {error.args[0]}") from error
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{where}: {error}") from error


def read_pose(entry: dict[str, Any]) -> Pose:
    """`camera_from_world`, in OpenCV's axes."""
    with _naming_the_frame(entry) as where:
        matrix = np.array(entry["transform_matrix"], dtype=float)
        return invert(checked_pose(matrix, where) @ _OPENGL_FROM_OPENCV)


def _read_lens(entry: dict[str, Any], image: Path) -> tuple[Intrinsics, tuple[float, ...]]:
    with _naming_the_frame(entry) as where:
        if entry.get("is_fisheye") or entry.get("camera_model", "OPENCV") not in _PINHOLE_MODELS:
            raise InputError(
                f"{where}: fisheye and panoramic cameras are not read; undistort first"
            )
        distortion = tuple(float(entry.get(key, 0)) for key in ("k1", "k2", "p1", "p2", "k3"))
        return checked_intrinsics(_intrinsics(entry, image), where), distortion


def _intrinsics(entry: dict[str, Any], image: Path) -> Intrinsics:
    width, height = image_size(image) if "w" not in entry else (entry["w"], entry["h"])
    width, height = float(width), float(height)
    if "fl_x" not in entry and "camera_angle_x" in entry:
        fx = width / 2 / np.tan(float(entry["camera_angle_x"]) / 2)
    else:
        fx = entry["fl_x"]
    pixels = [fx, entry.get("fl_y", fx), entry.get("cx", width / 2), entry.get("cy", height / 2)]
    return np.array(pixels, dtype=float) / [width, height, width, height]


def read_clip(name: str, path: Path, frame_rate: float) -> Clip:
    frames, missing, listings = [], [], Listings()
    for row, entry in enumerate(read_entries(path)):
        named = path.parent / _relative(entry, "file_path")
        if (image := listings.image(named)) is None:
            missing.append(named.name)
            continue
        truth, picture = listings.truth(image), Picture(image.name, image)
        if (depth := path.parent / _relative(entry, "depth_file_path")).is_file():
            truth["depth"] = depth
        time, (intrinsics, distortion) = round(row * 1e6 / frame_rate), _read_lens(entry, image)
        frames.append(Frame(row, time, intrinsics, read_pose(entry), picture, truth, distortion))
    if not frames:
        raise InputError(f"none of the images that {FILE_NAME} names exists, such as {missing[0]}")
    return Clip(name, name, tuple(frames), tuple(missing))
