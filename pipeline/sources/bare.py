"""A video or a folder of images, with no cameras."""

from functools import partial
from pathlib import Path

import numpy as np

from viewshift.core.io.images import files_by_stem, name_order
from viewshift.pipeline.sources.clip import Clip, Frame
from viewshift.pipeline.sources.listings import Listings
from viewshift.pipeline.sources.pictures import Picture
from viewshift.pipeline.sources.videos import list_packets

_unposed = partial(Frame, intrinsics=np.full(4, 0.5), camera_from_world=np.eye(4), world=None)


def read_clip(name: str, path: Path, frame_rate: float) -> Clip:
    if path.is_dir():
        images = sorted(files_by_stem(path).values(), key=lambda image: name_order(image.name))
        truth = Listings().truth
        frames = [
            _unposed(row, round(row * 1e6 / frame_rate), picture=_photo(i), truth=truth(i))
            for row, i in enumerate(images)
        ]
    else:
        frames = [
            _unposed(row, packet.time, picture=Picture(str(packet.time), path, packet=packet))
            for row, packet in enumerate(list_packets(path))
        ]
    return Clip(name, "", tuple(frames), posed=False)


def _photo(path: Path) -> Picture:
    return Picture(path.name, path, by_exif=True)
