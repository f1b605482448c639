"""Where a clip lies, and which reader it needs."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.pipeline.sources import bare, chunks, colmap, nerfstudio, realestate
from viewshift.pipeline.sources.clip import Clip, are_frame_numbers


@dataclass(frozen=True, slots=True)
class Location:
    """Its paths are relative to the source folder."""

    name: str
    form: str
    """`realestate`, `chunk`, `nerfstudio`, `colmap`, `bare`, or `stray`: not to be annotated."""
    cameras: str | None
    frames: str | None = None
    place: str = ""
    """What stands for its video, if it names none."""
    why_stray: str = ""

    def read(self, source: Path, frame_rate: float) -> Clip:
        clip = self._read(source, frame_rate)
        frames = clip.frames
        if are_frame_numbers(times := [frame.time for frame in frames]):
            step = 1e6 / frame_rate / max(np.median(np.diff(times)), 1)
            frames = tuple(replace(f, time=round((f.time - times[0]) * step)) for f in frames)
        return replace(clip, video=clip.video or self.place, frames=frames)

    def _read(self, source: Path, frame_rate: float) -> Clip:
        cameras = source / (self.cameras or "")
        frames = None if self.frames is None else source / self.frames
        match self.form:
            case "realestate":
                return realestate.read_clip(self.name, cameras, frames)
            case "chunk":
                return chunks.read_clip(self.name, cameras)
            case "nerfstudio":
                return nerfstudio.read_clip(self.name, cameras, frame_rate)
            case "colmap":
                return colmap.read_clip(self.name, cameras, frames, frame_rate)
            case "bare" if frames:
                return bare.read_clip(self.name, frames, frame_rate)
        raise InputError(self.why_stray)

    def stray(self, why: str) -> "Location":
        return replace(self, form="stray", why_stray=why)
