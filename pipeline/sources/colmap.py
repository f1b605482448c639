"""COLMAP's sparse models, as text or binary. Only the cameras are read, never the points."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy.spatial.transform import Rotation

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, make_pose
from viewshift.core.io.images import name_order
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.clip import Clip, Frame, Listings, checked_intrinsics, checked_pose
from viewshift.pipeline.sources.pictures import Picture

FILE_NAMES = ("images.bin", "images.txt")
# Each pinhole model's number in binary files, and its count of parameters.
_MODELS = {
    "SIMPLE_PINHOLE": (0, 3),
    "PINHOLE": (1, 4),
    "SIMPLE_RADIAL": (2, 4),
    "RADIAL": (3, 5),
    "OPENCV": (4, 8),
    "FULL_OPENCV": (6, 12),
}
_POINT_BYTES, _MAX_TEXT_MEGABYTES = 24, 2048

Lens = tuple[Intrinsics, tuple[float, ...]]


@dataclass(frozen=True)
class _Image:
    name: str
    camera: int
    pose: Sequence[float]
    """qw qx qy qz tx ty tz, world to camera."""


def _lens(model: str, width: float, height: float, values: Sequence[float]) -> Lens:
    if model not in _MODELS:
        raise InputError("fisheye and panoramic cameras are not read; undistort first")
    if len(values) != _MODELS[model][1]:
        raise ValueError(f"a {model} camera has {_MODELS[model][1]} parameters")
    values = [values[0], *values] if model.startswith(("SIMPLE", "RADIAL")) else values
    intrinsics = np.divide(values[:4], [width, height, width, height])
    return checked_intrinsics(intrinsics, "COLMAP's camera"), (*values[4:], *[0.0] * 8)[:8]


def _rows(path: Path) -> Iterator[str]:
    """From the first line that starts with a number: what comes before is a title."""
    started = False
    for line in read_text(path, _MAX_TEXT_MEGABYTES).splitlines():
        line = line.strip()
        started = started or line[:1].isdigit()
        if started and line and line[0] != "#":
            yield line


def _read_text(folder: Path) -> tuple[dict[int, Lens], list[_Image]]:
    lenses, images = {}, []
    for line in _rows(folder / "cameras.txt"):
        number, model, width, height, *values = line.split()
        lenses[int(number)] = _lens(model, float(width), float(height), [*map(float, values)])
    for line in _rows(folder / "images.txt"):
        cells = line.split(maxsplit=9)
        # Each image's row is followed by one of points, which may be empty and ends in a number.
        if not line.rsplit(maxsplit=1)[-1].lstrip("-").isdigit():
            images.append(_Image(cells[9], int(cells[8]), [*map(float, cells[1:8])]))
    return lenses, images


def _unpack(file: BinaryIO, layout: str) -> tuple:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))


def _read_binary(folder: Path) -> tuple[dict[int, Lens], list[_Image]]:
    lenses, images = {}, []
    by_number = {number: (model, count) for model, (number, count) in _MODELS.items()}
    with (folder / "cameras.bin").open("rb") as file:
        for _ in range(*_unpack(file, "Q")):
            number, kind, width, height = _unpack(file, "IiQQ")
            model, count = by_number.get(kind, ("other", 0))
            lenses[number] = _lens(model, width, height, _unpack(file, f"{count}d"))
    with (folder / "images.bin").open("rb") as file:
        for _ in range(*_unpack(file, "Q")):
            _, *pose, camera = _unpack(file, "I7dI")
            name = b"".join(iter(lambda: _unpack(file, "c")[0], b"\0")).decode()
            file.seek(_unpack(file, "Q")[0] * _POINT_BYTES, 1)
            images.append(_Image(name, camera, pose))
    return lenses, images


def read_clip(name: str, path: Path, folder: Path | None, frame_rate: float) -> Clip:
    if folder is None:
        raise InputError(f"there is no images/ folder beside {path.parent.name}/")
    frames, missing, listings = [], [], Listings()
    try:
        lenses, images = (_read_binary if path.suffix == ".bin" else _read_text)(path.parent)
        for row, image in enumerate(sorted(images, key=lambda image: name_order(image.name))):
            if (found := listings.image(folder / image.name.replace("\\", "/"))) is None:
                missing.append(image.name)
                continue
            turn = Rotation.from_quat(image.pose[:4], scalar_first=True).as_matrix()
            pose = checked_pose(make_pose(turn, np.array(image.pose[4:])), image.name)
            (intrinsics, distortion), time = lenses[image.camera], round(row * 1e6 / frame_rate)
            picture, truth = Picture(image.name, found), listings.truth(found)
            frames.append(Frame(row, time, intrinsics, pose, picture, truth, distortion))
    except InputError:
        raise
    except (OSError, ValueError, LookupError, OverflowError, struct.error) as error:
        raise InputError(f"the COLMAP model in {path.parent.name}/ is damaged: {error}") from error
    return Clip(name, name, tuple(frames), tuple(missing))
