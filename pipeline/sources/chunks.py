"""pixelSplat's chunks: lists of clips, each with its cameras and its JPEGs."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.text import printable
from viewshift.pipeline.sources.addresses import find_address, video_name
from viewshift.pipeline.sources.clip import MAX_TIME, Clip, Frame, checked_intrinsics, listed_pose
from viewshift.pipeline.sources.pictures import Picture

SUFFIX = ".torch"


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> dict[str, dict[str, Any]]:
    # Seconds to import, and no other form needs it.
    import torch

    try:
        # Tensors and plain containers only: nothing in the file is ever run.
        records = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        return {printable(str(record["key"])): record for record in records}
    except Exception as error:  # on damaged bytes, torch raises a dozen kinds
        raise InputError(f"{path.name} is damaged, or is not a pixelSplat chunk") from error


def clip_names(path: Path) -> list[str]:
    return list(_load(path, path.stat().st_mtime_ns))


def read_clip(name: str, path: Path) -> Clip:
    where, frames = f"{path.name}, clip {name}", dict[int, Frame]()
    record = _load(path, path.stat().st_mtime_ns).get(name, {})
    try:
        times = [*map(int, record["timestamps"])]
        cameras = np.array([np.asarray(camera) for camera in record["cameras"]], float)
        jpegs = [np.asarray(image, np.uint8).tobytes() for image in record["images"]]
        rows = [*zip(times, cameras.reshape(len(times), 18), jpegs, strict=True)]
    except (LookupError, TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{where} needs a time, 18 numbers and a JPEG for each frame") from error
    untimed = len({*times}) == 1
    for row, (stated, camera, jpeg) in enumerate(rows):
        if (time := row if untimed else stated) in frames or not 0 <= time < MAX_TIME:
            raise InputError(f"{where}: the time {time} stands twice, or is out of range")
        lens, pose = checked_intrinsics(camera[:4], where), listed_pose(camera[6:], where)
        frames[time] = Frame(row, time, lens, pose, Picture(f"{time}.jpg", path, jpeg))
    # DL3DV's converters put a folder's name there, which many scenes share.
    url = find_address(printable(str(record.get("url", ""))))
    return Clip(name, video_name(url) if url else "", tuple(frames[t] for t in sorted(frames)))
