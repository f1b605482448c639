"""Where a frame's picture lies: in a file of its own, inside a chunk, or in a video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ImageOps

from viewshift.core.errors import InputError
from viewshift.core.io.images import open_image
from viewshift.pipeline.sources.videos import Packet, decode


@dataclass(frozen=True)
class Picture:
    name: str
    path: Path
    data: bytes | None = None
    """Its JPEG, if `path` is a chunk."""
    packet: Packet | None = None
    """Its place, if `path` is a video."""

    def content(self) -> bytes | None:
        """Bytes that change when the picture does; None if it is damaged."""
        if self.packet:
            return repr(self.packet).encode()
        try:
            data = self.path.read_bytes() if self.data is None else self.data
            with open_image(self.path, data) as image:
                image.draft("L", (1, 1))
                image.load()
        except (InputError, OSError):
            return None
        return data


def read_pictures(pictures: Sequence[Picture], upright: bool = False) -> Iterator[np.ndarray]:
    """RGB. Cameras describe a photo's stored pixels, so EXIF turns it only if asked."""
    if packets := [picture.packet for picture in pictures if picture.packet]:
        yield from decode(pictures[0].path, packets)
        return
    for picture in pictures:
        with open_image(picture.path, picture.data) as image:
            pixels = np.array((ImageOps.exif_transpose(image) if upright else image).convert("RGB"))
        yield pixels
