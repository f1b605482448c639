"""Any file of cameras, as the poses of a path. Times only order them, and lenses are not read."""

from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.io.text import read_json, read_text
from viewshift.pipeline.sources import camera_rows, nerfstudio
from viewshift.pipeline.sources.clip import listed_pose


def read_path_cameras(path: Path) -> list[Pose]:
    """Each `camera_from_world` in OpenCV's axes, in order; at least one."""
    opening = "".join(read_text(path)[:200].split())
    if path.suffix.lower() == ".json" or opening.startswith(("{", "[[")):
        return _from_json(read_json(path), path.name)
    rows = camera_rows.read_rows(path)
    # Tools that only want a path, such as CameraCtrl, write one time on every row.
    if len({row.time for row in rows}) == len(rows):
        rows.sort(key=lambda row: row.time)
    return [row.camera_from_world for row in rows]


def _from_json(content: Any, name: str) -> list[Pose]:
    match content:
        case {"camera_path": [_, *_] as cameras} if all(isinstance(c, dict) for c in cameras):
            return [
                nerfstudio.opencv_pose(camera.get("camera_to_world"), f"{name}, camera {number}")
                for number, camera in enumerate(cameras, start=1)
            ]
        case {"frames": _}:
            return [frame.pose() for frame in nerfstudio.listed_frames(content, name)]
        case {"poses": [list(), *_] as poses}:
            return _from_json(poses, name)
        case [list(), *_]:
            return [listed_pose(one, f"{name}, camera {n}") for n, one in enumerate(content, 1)]
    raise InputError(
        f"{name} holds no cameras: it needs nerfstudio's `frames` or `camera_path`, or a list of "
        "3x4 world-to-camera matrices"
    )
