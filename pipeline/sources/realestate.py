"""RealEstate10K's camera files, each with a folder of frames named by time, or with a video."""

from itertools import takewhile
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import files_by_stem
from viewshift.pipeline.sources.addresses import find_address, video_name
from viewshift.pipeline.sources.camera_rows import is_row, read_rows
from viewshift.pipeline.sources.clip import (
    MAX_TIME,
    Camera,
    Clip,
    Frame,
    are_frame_numbers,
    checked_intrinsics,
)
from viewshift.pipeline.sources.listings import TRUTH_KINDS, maps_by_stem
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.videos import Packet, list_packets, match_times

HEAD_BYTES = 4000


def _head(path: Path) -> list[str]:
    """Without its zero bytes, so that a UTF-16 file is known, and then refused as such."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES).replace(b"\0", b"")
    except OSError:
        return []
    return head.decode(errors="ignore").splitlines()


def has_rows(path: Path) -> bool:
    """Whether it is a camera file at all, and not a note or a list of clips."""
    return any(map(is_row, _head(path)))


def read_url(path: Path) -> str | None:
    """From the head of a camera file, without reading its rows."""
    titles = takewhile(lambda line: not is_row(line), _head(path))
    return next(filter(None, map(find_address, titles)), None)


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
    return Clip(name, video or "", tuple(filter(None, found)), tuple(missing))


def _from_folder(cameras: list[Camera], folder: Path) -> list[Frame | None]:
    """Truth lies beside the folder of folders: `labels/<clip>/` for `frames/<clip>/`."""
    images = {int(s): path for s, path in files_by_stem(folder).items() if s.isdecimal()}
    truths = {k: maps_by_stem(folder.parent.parent / k / folder.name, k) for k in TRUTH_KINDS}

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
    if may_be_cut and len(packets) == len(cameras):
        matched = [packets[camera.row] for camera in cameras]
    elif are_frame_numbers(times) or (may_be_cut and not _is_whole(packets, times, matched)):
        # Nothing says at which end a cut lost or gained its frames.
        raise InputError(
            f"{path.name} has {len(packets)} frames for {len(cameras)} camera rows, and does not "
            "hold their times: cut it to one frame a row, or use the whole video"
        )
    return [
        Frame(**vars(camera), picture=Picture(str(camera.time), path, packet=packet))
        if packet
        else None
        for camera, packet in zip(cameras, matched, strict=True)
    ]


def _is_whole(packets: list[Packet], times: list[int], matched: list[Packet | None]) -> bool:
    """It lasts until the last time, give or take a frame, and no two times share a frame."""
    steps, found = np.diff([packet.time for packet in packets]), [*filter(None, matched)]
    lasts = len(steps) > 0 and times[-1] <= packets[-1].time + 1.5 * np.median(steps)
    return bool(lasts) and len({*found}) == len(found)
