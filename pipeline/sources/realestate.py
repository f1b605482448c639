"""RealEstate10K's camera files, each with a folder of frames named by time, or with a video."""

import re
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.images import files_by_stem
from viewshift.pipeline.sources.camera_rows import read_rows
from viewshift.pipeline.sources.clip import (
    TRUTH_KINDS,
    Camera,
    Clip,
    Frame,
    checked_intrinsics,
)
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.videos import Packet, list_packets, match_times

HEAD_CHARACTERS, MAX_TIME = 2000, 10**18
CUT_SLACK_FRAMES = 2
"""Cutting tools round a clip's end either way."""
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
    cameras = dict[int, Camera]()
    for row in read_rows(path):
        # A spreadsheet's 1.57E+08 has lost the digits that name the frame.
        rounded = int(row.time.as_tuple().exponent) > 0
        if rounded or not 0 <= row.time < MAX_TIME or row.time % 1:
            raise InputError(f"{row.where}: the time {row.time} is not whole microseconds")
        if (time := int(row.time)) in cameras:
            raise InputError(f"{row.where}: the time {time} stands twice")
        lens = checked_intrinsics(row.lens, row.where)
        cameras[time] = Camera(len(cameras), time, lens, row.camera_from_world)
    url = read_url(path)
    return url and video_name(url), [cameras[time] for time in sorted(cameras)]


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
