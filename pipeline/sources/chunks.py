"""pixelSplat's chunks: lists of RealEstate10K clips, each with its cameras and its JPEGs."""

import pickle
from functools import lru_cache
from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError
from viewshift.pipeline.sources.clip import Clip, Frame, checked_intrinsics, checked_pose
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.realestate import video_name

SUFFIX = ".torch"


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> dict[str, dict[str, Any]]:
    # Seconds to import, and no other form needs it.
    import torch

    try:
        # Tensors and plain containers only: nothing in the file is ever run.
        records = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        return {str(record["key"]): record for record in records}
    except (
        OSError,
        RuntimeError,
        pickle.UnpicklingError,
        KeyError,
        TypeError,
        IndexError,
    ) as error:
        raise InputError(f"{path.name} is damaged, or is not a pixelSplat chunk") from error


def clip_names(path: Path) -> list[str]:
    return list(_load(path, path.stat().st_mtime_ns))


def read_clip(name: str, path: Path) -> Clip:
    where, frames = f"{path.name}, clip {name}", {}
    try:
        record = _load(path, path.stat().st_mtime_ns)[name]
        rows = (record["timestamps"].tolist(), record["cameras"].double().numpy(), record["images"])
        for row, (time, camera, jpeg) in enumerate(zip(*rows, strict=True)):
            frames[time] = Frame(
                row,
                time,
                checked_intrinsics(camera[:4], where),
                checked_pose(camera[6:].reshape(3, 4), where),
                Picture(f"{time}.jpg", path, jpeg.numpy().tobytes()),
            )
    except InputError:
        raise
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{where} needs a time, 18 numbers and a JPEG for each frame") from error
    video = video_name(str(record["url"])) if record.get("url") else name
    return Clip(name, video, tuple(frames[time] for time in sorted(frames)))
