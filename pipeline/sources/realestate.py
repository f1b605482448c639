"""RealEstate10K's camera files, each with a folder of frames named by time, or with a video."""

import re
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.images import files_by_stem
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.clip import (
    TRUTH_KINDS,
    Camera,
    Clip,
    Frame,
    checked_intrinsics,
    checked_pose,
)
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.videos import Packet, list_packets, match_times

COLUMNS, HEAD_CHARACTERS = 19, 2000
CUT_SLACK_FRAMES = 2
"""Cutting tools round a clip's end either way."""
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?")
_URL = re.compile(r"\w+://[^\s\"]+")
_YOUTUBE_ID = re.compile(r"(?:[?&]v=|youtu\.be/)([\w-]+)")


def video_name(url: str) -> str:
    """YouTube's id, or else a digest of the address. A whole video's file has this name."""
    return known[1] if (known := _YOUTUBE_ID.search(url)) else digest(url)


def read_url(path: Path) -> str | None:
    """From the head of a camera file, without reading its rows."""
    with path.open(encoding="utf-8", errors="replace") as file:
        url = _URL.search(file.read(HEAD_CHARACTERS))
    return url[0] if url else None


def read_cameras(path: Path) -> tuple[str | None, list[Camera]]:
    """The video that the file names, if any, and its cameras in time order."""
    video, cameras = None, dict[int, Camera]()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        cells, where = _cells(line), f"{path.name} line {number}"
        if not cells or cells[0].startswith("#"):
            continue
        # Before the first row, anything that is not mostly numbers is a title or the URL.
        if not cameras and sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) < COLUMNS // 2:
            video = video_name(url[0]) if (url := _URL.search(line)) else video
            continue
        camera = _camera(cells, len(cameras), where)
        if camera.time in cameras:
            raise InputError(f"{where}: the time {camera.time} stands twice")
        cameras[camera.time] = camera
    if not cameras:
        raise InputError(f"{path.name} has no camera rows (a time and 18 numbers)")
    return video, [cameras[time] for time in sorted(cameras)]


def _cells(line: str) -> list[str]:
    cells = re.findall(r'[^\s;"]+', line)
    return (
        cells
        if len(cells) == COLUMNS and not cells[0].endswith(",")
        else re.findall(r'[^\s;",]+', line)
    )


def _camera(cells: list[str], row: int, where: str) -> Camera:
    if len(cells) != COLUMNS:
        raise InputError(f"{where} has {len(cells)} values; a camera row has {COLUMNS}")
    if not re.fullmatch(r"\d{1,18}(\.0*)?", cells[0], re.ASCII):
        raise InputError(f"{where}: the time {cells[0]} is not whole microseconds")
    try:
        values = np.array([cell.replace(",", ".") for cell in cells[1:]], dtype=float)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error
    return Camera(
        row,
        int(cells[0].partition(".")[0]),
        checked_intrinsics(values[:4], where),
        checked_pose(values[6:].reshape(3, 4), where),
    )


def read_clip(name: str, camera_file: Path, footage: Path | None) -> Clip:
    video, cameras = read_cameras(camera_file)
    if footage is None:
        raise InputError(f"there is no folder of frames named {camera_file.stem}, and no video")
    if footage.is_dir():
        found = _from_folder(cameras, footage)
    else:
        found = _from_video(cameras, footage, may_be_cut=footage.stem == camera_file.stem)
    missing = [str(camera.time) for camera, frame in zip(cameras, found, strict=True) if not frame]
    return Clip(name, video or name, tuple(filter(None, found)), tuple(missing))


def _from_folder(cameras: list[Camera], folder: Path) -> list[Frame | None]:
    """Truth lies beside the folder of folders: `labels/<clip>/` for `frames/<clip>/`."""
    images = {int(s): path for s, path in files_by_stem(folder).items() if s.isdecimal()}
    truths = {k: files_by_stem(folder.parent.parent / k / folder.name) for k in TRUTH_KINDS}

    def frame(camera: Camera, image: Path) -> Frame:
        truth = {kind: found[image.stem] for kind, found in truths.items() if image.stem in found}
        return Frame(**vars(camera), picture=Picture(image.name, image), truth=truth)

    if not any(camera.time in images for camera in cameras):
        example = f"{cameras[0].time}.jpg"
        raise InputError(f"no frame in {folder.name}/ is named by a time, such as {example}")
    return [frame(c, images[c.time]) if c.time in images else None for c in cameras]


def _from_video(cameras: list[Camera], path: Path, may_be_cut: bool) -> list[Frame | None]:
    """A cut video has a frame for each row. A whole one is matched by time."""
    times = [camera.time for camera in cameras]
    packets = list_packets(path) if may_be_cut else list_packets(path, times[0], times[-1])
    matched: list[Packet | None] = match_times(packets, times)
    if may_be_cut and abs(len(packets) - len(cameras)) <= CUT_SLACK_FRAMES:
        matched = [packets[c.row] if c.row < len(packets) else None for c in cameras]
    elif may_be_cut and sum(map(bool, matched)) <= len(cameras) / 2:
        raise InputError(
            f"{path.name} has {len(packets)} frames for {len(cameras)} camera rows, and ends "
            "before their times: it is neither the cut clip nor the whole video"
        )
    return [
        Frame(**vars(camera), picture=Picture(str(camera.time), path, packet=packet))
        if packet
        else None
        for camera, packet in zip(cameras, matched, strict=True)
    ]
