"""A video's frames: listed without decoding, and decoded only where they are wanted."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from viewshift.core.errors import InputError
from viewshift.pipeline.sources.display import as_shown

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm"),
    *(".avi", ".ts", ".mts", ".m2ts", ".flv", ".wmv"),
)
REORDERING_SECONDS = 1
_INDEXED = ("mov", "matroska")
"""Formats in which a seek is sure to land on a key frame. Others are read from the start."""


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
        options = {"protocol_whitelist": "file"}
        with av.open(f"file:{path}", options=options, metadata_errors="ignore") as container:
            streams = container.streams.video
            if not (streams and streams[0].codec_context and streams[0].time_base):
                raise InputError(f"{path.name} has no video in it that can be decoded")
            yield container, streams[0]
    except av.FFmpegError as error:
        raise InputError(f"{path.name} is not a readable video: {error.strerror}") from error


def _seek(container: av.container.InputContainer, stream: av.VideoStream, time: int) -> None:
    seconds = time / 1e6 - REORDERING_SECONDS
    if seconds > 0 and container.format.name.startswith(_INDEXED):
        ticks = int(seconds / (stream.time_base or 1))
        container.seek((stream.start_time or 0) + ticks, stream=stream)


def _has_no_times(container: av.container.InputContainer, stream: av.VideoStream) -> bool:
    """AVI stores only the order of decoding, which with B-frames is not that of showing."""
    return container.format.name == "avi" and stream.codec_context.has_b_frames


def list_packets(path: Path, start: int = 0, stop: float = np.inf) -> list[Packet]:
    """One for each frame, in time order: at least those from `start` to `stop` microseconds."""
    packets, first_key = [], None
    with _opened(path) as (container, stream):
        origin, tick = stream.start_time or 0, float(stream.time_base or 0) * 1e6
        by_order = _has_no_times(container, stream)
        _seek(container, stream, start)
        for packet in container.demux(stream):
            pts = packet.dts if by_order else packet.pts
            first_key = pts if first_key is None and packet.is_keyframe else first_key
            # A cut made without re-encoding keeps frames that cannot or must not be shown.
            if pts is None or first_key is None or pts < first_key or packet.is_discard:
                continue
            time = round((pts - origin) * tick)
            if time > stop + REORDERING_SECONDS * 1e6:
                break
            packets.append(Packet(time, pts, zlib.crc32(bytes(packet))))
    return sorted(packets)


def pixel_aspect(path: Path, shape: tuple[int, ...]) -> float:
    """A pixel's width over its height, in decoded frames of that shape, which may be turned."""
    with _opened(path) as (_, stream):
        ratio = float(stream.sample_aspect_ratio or 1)
        return ratio if shape[:2] == (stream.height, stream.width) else 1 / ratio


def match_times(packets: Sequence[Packet], times: Sequence[int]) -> list[Packet | None]:
    """Each time's own frame: the nearest, if it is within half a frame."""
    if len(packets) < 2:
        return [None] * len(times)
    own = np.array([packet.time for packet in packets])
    nearest = np.searchsorted((own[1:] + own[:-1]) / 2, times)
    close = np.abs(own[nearest] - times) <= np.median(np.diff(own)) / 2
    return [packets[index] if found else None for index, found in zip(nearest, close, strict=True)]


def decode(path: Path, packets: Sequence[Packet]) -> Iterator[np.ndarray]:
    """RGB, as a player shows it. The packets are in time order."""
    with _opened(path) as (container, stream):
        stream.codec_context.thread_count = 1
        _seek(container, stream, packets[0].time)
        frames = ((frame.pts or 0, frame) for frame in container.decode(stream))
        if _has_no_times(container, stream):
            # The decoder gives the frames in the order of showing.
            slots = list_packets(path, stop=packets[-1].time)
            frames = ((s.pts, f) for s, f in zip(slots, container.decode(stream), strict=False))
        pts, frame = -np.inf, None
        for packet in packets:
            while pts < packet.pts:
                pts, frame = next(frames, (np.inf, None))
            if frame is None or pts != packet.pts:
                raise InputError(f"{path.name} is damaged at {packet.time / 1e6:.2f} s")
            yield as_shown(frame, stream.codec_context.color_trc)
