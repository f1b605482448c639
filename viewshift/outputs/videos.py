"""An H.264 file that is written a frame at a time."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import Literal

import av
import numpy as np
from av.video.reformatter import VideoReformatter

Quality = Literal["preview", "fine", "exact"]
# Half-size colour would blend two classes into a third at outlines, so `exact` has it whole.
_SETTINGS = {"preview": ("yuv420p", "23"), "fine": ("yuv420p", "12"), "exact": ("yuv444p", "1")}
_BT601, _LIMITED_RANGE = 6, 1


class Video:
    def __init__(self, rate: float, shape: tuple[int, ...], quality: Quality) -> None:
        """Its sides must be even."""
        self.file, (pixels, loss) = tempfile.TemporaryFile(), _SETTINGS[quality]  # noqa: SIM115
        self.container = av.open(self.file, "w", format="mp4")
        # With `mbtree`, the same frames do not always give the same file.
        options = {"preset": "veryfast", "crf": loss, "threads": "1", "mbtree": "0"}
        self.stream = self.container.add_stream(
            "h264", rate=Fraction(rate).limit_denominator(1001), options=options
        )
        self.stream.height, self.stream.width, self.stream.pix_fmt = shape[0], shape[1], pixels
        # Untagged, players take another colour matrix from 720 rows up than the encoder did.
        context = self.stream.codec_context
        context.colorspace, context.color_range = _BT601, _LIMITED_RANGE
        self.converter, self.thread = VideoReformatter(), ThreadPoolExecutor(1)
        self.last = self.thread.submit(lambda: None)

    def add(self, picture: np.ndarray) -> None:
        """Grey or RGB, of any size. It is encoded while the caller goes on."""
        self.last.result()
        self.last = self.thread.submit(self._encode, picture)

    def _encode(self, picture: np.ndarray) -> None:
        frame = av.VideoFrame.from_ndarray(picture, "gray" if picture.ndim == 2 else "rgb24")
        form = (self.stream.width, self.stream.height, self.stream.pix_fmt)
        frame = self.converter.reformat(
            frame, *form, src_color_range="JPEG", dst_color_range="MPEG"
        )
        self.container.mux(self.stream.encode(frame))

    def finish(self) -> bytes:
        self.last.result()
        self.container.mux(self.stream.encode())
        self.container.close()
        self.file.seek(0)
        return self.file.read()

    def close(self) -> None:
        """Also after a failure: a container that is left to the garbage collector can crash it."""
        self.thread.shutdown()
        with self.file:
            self.container.close()
