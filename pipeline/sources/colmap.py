"""COLMAP's sparse models, as text or binary, through pycolmap. The 3D points are never read.

pycolmap runs in a process of its own, which is this module as a script: importing it takes over
the signal handlers, and on a damaged file it can allocate without end.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import name_order
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.clip import (
    Clip,
    Frame,
    checked_distortion,
    checked_intrinsics,
    checked_pose,
)
from viewshift.pipeline.sources.listings import Listings
from viewshift.pipeline.sources.pictures import Picture

FILE_NAMES = ("images.bin", "images.txt")
_OPENCV_MODELS = ("PINHOLE", "RADIAL", "OPENCV", "FULL_OPENCV")
_IMAGE_BYTES = 73
"""Of a binary record, without its name and its points."""
_MAX_TEXT_MEGABYTES, _SPARE_BYTES = 2048, 2**29


def _rows(path: Path) -> Iterator[str]:
    """From the first line that starts with a number: what comes before is a title."""
    started = False
    for line in read_text(path, _MAX_TEXT_MEGABYTES).splitlines():
        line = line.strip()
        started = started or line[:1].isdigit()
        if started and line and line[0] != "#":
            yield line


def _image_rows(path: Path) -> list[list[str]]:
    """Each image's row is followed by one of points, which may be empty and ends in a number."""
    rows = (row for row in _rows(path) if not row.rsplit(maxsplit=1)[-1].lstrip("-").isdigit())
    return [row.split(maxsplit=9) for row in rows]


def count_images(path: Path) -> int:
    """Without loading the model; 0 if it is plainly damaged."""
    try:
        if path.suffix == ".txt":
            return len(_image_rows(path))
        with path.open("rb") as file:
            count = int.from_bytes(file.read(8), "little")
        return count if count * _IMAGE_BYTES < path.stat().st_size else 0
    except (InputError, OSError):
        return 0


def _load_text(model: Any, source: Path, scratch: Path) -> None:
    rows = _image_rows(source / "images.txt")
    images = [[str(number), *row[1:9], "unnamed\n"] for number, row in enumerate(rows)]
    cameras = [
        [cell.removesuffix(".0") for cell in row.split()]  # Scripts write sizes such as 640.0.
        for row in _rows(source / "cameras.txt")
    ]
    for name, table in {"images": images, "cameras": cameras, "points3D": []}.items():
        (scratch / f"{name}.txt").write_text("".join(" ".join(row) + "\n" for row in table))
    model.read_text(scratch)
    for number, row in enumerate(rows):
        model.images[number].name = row[9]  # pycolmap would cut it at the first space.


def _load_binary(model: Any, source: Path, scratch: Path) -> None:
    sizes = {name: (source / name).stat().st_size for name in ("cameras.bin", "images.bin")}
    for name in sizes:
        (scratch / name).symlink_to((source / name).resolve())
    (scratch / "points3D.bin").write_bytes(bytes(8))
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        limit = _SPARE_BYTES + 4 * sum(sizes.values())
        resource.setrlimit(resource.RLIMIT_DATA, (limit if most < 0 else min(limit, most), most))
    model.read_binary(scratch)
    # pycolmap reads on past a file's end, so count the bytes that its records should have taken.
    cameras = (24 + 8 * len(camera.params) for camera in model.cameras.values())
    images = (
        _IMAGE_BYTES + len(i.name.encode()) + 24 * i.num_points2D() for i in model.images.values()
    )
    for (name, size), records in zip(sizes.items(), (cameras, images), strict=True):
        if size != 8 + sum(records):
            raise ValueError(f"{name} is not as long as its records")


def _describe(path: Path, scratch: Path) -> dict[str, list]:
    """Rigs and frames are left out too: the file of images holds each one's whole pose."""
    import pycolmap

    model = pycolmap.Reconstruction()
    (_load_binary if path.suffix == ".bin" else _load_text)(model, path.parent, scratch)
    cameras, images = model.cameras.items(), model.images.values()
    poses = [image.cam_from_world() for image in images]
    for pose in poses:
        pose.rotation.quat = pose.rotation.quat / np.linalg.norm(pose.rotation.quat)
    return {
        "cameras": [(n, c.model.name, c.width, c.height, c.params.tolist()) for n, c in cameras],
        "images": [
            (image.name, image.camera_id, pose.matrix().tolist())
            for image, pose in zip(images, poses, strict=True)
        ],
    }


def _read_model(path: Path) -> dict[str, list]:
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", __name__, str(path.absolute()), scratch]
        # Each BLAS thread's buffer would count against the limit on memory.
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run(command, capture_output=True, env=env, encoding="utf-8")
    if done.returncode < 0:
        raise InputError(
            f"the COLMAP model in {path.parent.name}/ is damaged, or too large to load"
        )
    if done.returncode:
        raise RuntimeError(f"pycolmap did not run:\n{done.stderr}")
    if isinstance(answer := json.loads(done.stdout), str):
        raise InputError(answer)
    return answer


def _lens(model: str, width: int, height: int, values: list[float]) -> dict[str, Any]:
    """A frame's fields."""
    family = model.removeprefix("SIMPLE_")
    if family not in (*_OPENCV_MODELS, "FOV", "DIVISION"):
        raise InputError("fisheye and panoramic cameras are not read; undistort first")
    if not (width and height):
        raise InputError("COLMAP's camera has no size")
    values = [values[0], *values] if model.startswith(("SIMPLE", "RADIAL")) else values
    intrinsics, terms = np.divide(values[:4], [width, height, width, height]), tuple(values[4:])
    if family in _OPENCV_MODELS:
        family, terms = "OPENCV", (*terms, *[0.0] * 8)[:8]
    return {
        "intrinsics": checked_intrinsics(intrinsics, "COLMAP's camera"),
        "distortion": checked_distortion(terms, "COLMAP's camera"),
        "lens_model": family,
        "aspect": width / height,
    }


def read_clip(name: str, path: Path, folder: Path | None, frame_rate: float) -> Clip:
    if folder is None:
        raise InputError(f"there is no images/ folder beside {path.parent.name}/")
    frames, missing, listings, model = [], [], Listings(), _read_model(path)
    lenses = {number: _lens(*camera) for number, *camera in model["cameras"]}
    images = sorted(model["images"], key=lambda image: name_order(image[0]))
    for row, (file, camera, matrix) in enumerate(images):
        if (found := listings.find(folder / file.replace("\\", "/").replace("\0", ""))) is None:
            missing.append(file)
            continue
        frame = Frame(
            row,
            round(row * 1e6 / frame_rate),
            camera_from_world=checked_pose(np.array(matrix), file),
            picture=Picture(file, found),
            truth=listings.truth(found),
            **lenses[camera],
        )
        frames.append(frame)
    return Clip(name, "", tuple(frames), tuple(missing))


def _answer(path: Path, scratch: Path) -> dict[str, list] | str:
    try:
        return _describe(path, scratch)
    except InputError as error:
        return str(error)
    except (OSError, ValueError, LookupError, MemoryError) as error:
        internal = isinstance(error, MemoryError) or "Check failed" in str(error)
        cause = "a record is cut short or malformed" if internal else error
        return f"the COLMAP model in {path.parent.name}/ is damaged: {cause}"


if __name__ == "__main__":
    print(json.dumps(_answer(*map(Path, sys.argv[1:]))))
