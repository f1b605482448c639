"""A video's frames: listed without decoding, and decoded only where they are wanted."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from viewshift.core.errors import InputError

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")
REORDERING_SECONDS = 1


@dataclass(frozen=True, order=True)
class Packet:
    time: int
    """Microseconds from the video's start."""
    pts: int
    checksum: int


@contextmanager
def _opened(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    try:
        # A playlist under a video's name could otherwise make FFmpeg fetch addresses.
        with av.open(f"file:{path}", options={"protocol_whitelist": "file"}) as container:
            if not container.streams.video:
                raise InputError(f"{path.name} has no video in it")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise InputError(f"{path.name} is not a readable video: {error.strerror}") from error


def list_packets(path: Path, start: int = 0, stop: float = np.inf) -> list[Packet]:
    """One for each frame, in time order: at least those from `start` to `stop` microseconds."""
    packets = []
    with _opened(path) as (container, stream):
        origin, tick = stream.start_time or 0, float(stream.time_base or 0) * 1e6
        if start > REORDERING_SECONDS * 1e6:
            container.seek(origin + int((start - REORDERING_SECONDS * 1e6) / tick), stream=stream)
        for packet in container.demux(stream):
            # A cut made without re-encoding keeps earlier frames, marked as not to be shown.
            if packet.pts is None or packet.is_discard:
                continue
            time = round((packet.pts - origin) * tick)
            if time > stop + REORDERING_SECONDS * 1e6:
                break
            packets.append(Packet(time, packet.pts, zlib.crc32(bytes(packet))))
    return sorted(packets)


def match_times(packets: Sequence[Packet], times: Sequence[int]) -> list[Packet | None]:
    """Each time's own frame: the nearest, if it is within half a frame."""
    if len(packets) < 2:
        return [None] * len(times)
    own = np.array([packet.time for packet in packets])
    nearest = np.searchsorted((own[1:] + own[:-1]) / 2, times)
    close = np.abs(own[nearest] - times) <= np.median(np.diff(own)) / 2
    return [packets[index] if found else None for index, found in zip(nearest, close, strict=True)]


def decode(path: Path, packets: Sequence[Packet]) -> Iterator[np.ndarray]:
    """RGB, turned as a player shows it. The packets are in time order."""
    with _opened(path) as (container, stream):
        stream.codec_context.thread_count = 1
        if packets[0].time > REORDERING_SECONDS * 1e6:
            lead = int(REORDERING_SECONDS / (stream.time_base or 1))
            container.seek(packets[0].pts - lead, stream=stream)
        frames, frame = container.decode(stream), None
        for packet in packets:
            while frame is None or (frame.pts or 0) < packet.pts:
                if (frame := next(frames, None)) is None:
                    break
            if frame is None or frame.pts != packet.pts:
                raise InputError(f"{path.name} is damaged at {packet.time / 1e6:.2f} s")
            rgb = frame.to_ndarray(format="rgb24")
            yield np.ascontiguousarray(np.rot90(rgb, round(frame.rotation / 90)))
