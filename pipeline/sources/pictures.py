"""Where a frame's picture lies: in a file of its own, inside a chunk, or in a video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, ImageOps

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
    by_exif: bool = False
    """Whether it is read as its EXIF turns it, or as it is stored."""

    def content(self) -> bytes:
        """Bytes that change when the picture does."""
        if self.packet:
            return repr(self.packet).encode()
        try:
            return self.path.read_bytes() if self.data is None else self.data
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from error

    def is_damaged(self) -> bool:
        try:
            if not self.packet:
                with open_image(self.path, self.data) as image:
                    image.draft("L", (1, 1))
                    image.load()
        except InputError:
            return True
        return False

    def header(self) -> tuple[int, int, int]:
        """The stored width and height, and the EXIF orientation."""
        with open_image(self.path, self.data) as image:
            # Pillow would decode a whole PNG to look for EXIF behind its pixels.
            tags = image.getexif() if "exif" in image.info else {}
            return *image.size, tags.get(ExifTags.Base.Orientation, 1)


def read_pictures(pictures: Sequence[Picture]) -> Iterator[np.ndarray]:
    """RGB."""
    if packets := [picture.packet for picture in pictures if picture.packet]:
        yield from decode(pictures[0].path, packets)
        return
    for picture in pictures:
        with open_image(picture.path, picture.data) as image:
            shown = ImageOps.exif_transpose(image) if picture.by_exif else image
            pixels = np.array(shown.convert("RGB"))
        yield pixels
