"""The files that steer a generator along a path."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.labels.colours import coloured
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.outputs.cameras import realestate_rows
from viewshift.outputs.folder import CONTROLS
from viewshift.outputs.generators import Generator
from viewshift.outputs.videos import Quality, Video
from viewshift.scene.following import Take
from viewshift.scene.framing import Crop, Frame, Size
from viewshift.scene.signals import depth_range, edges, nearness, to_generate
from viewshift.scene.view import View

FIRST_FRAME, CAMERAS = f"{CONTROLS}/first_frame.png", f"{CONTROLS}/cameras.txt"
SURVEYED_VIEWS, SURVEY_SHAPE = 250, (90, 120)
BLANK = 127
"""The grey that VACE expects where it is to generate."""
_COSMOS_FORMS = {"16,9": 16 / 9, "4,3": 4 / 3, "1,1": 1, "3,4": 3 / 4, "9,16": 9 / 16}


def control_size(
    generator: Generator, size: Size | None, shape: tuple[int, ...], has_photo: bool
) -> Size:
    """A first frame with invented bands at its sides would teach the generator their blur."""
    sides = generator.size_for(size, shape)
    return Crop(*sides) if has_photo else sides


@dataclass
class Controls:
    generator: Generator
    take: Take
    rate: float
    carry_photo: Callable[[View], np.ndarray] | None = None
    prompt: str | None = None

    def __post_init__(self) -> None:
        if not self.take.is_of_scene:
            raise InputError("controls need depth, and this checkpoint's model gives none")
        self.signals = [s for s in self.generator.signals if s != "photo" or self.carry_photo]

    @cached_property
    def scale(self) -> tuple[float, float]:
        """One serves the whole clip, so small views of all of it come first."""
        small = Frame(self.take.frame.intrinsics, SURVEY_SHAPE)
        poses = self.take.poses[:: len(self.take.poses) // SURVEYED_VIEWS + 1]
        return depth_range(self.take.scene.drawer.view(pose, small) for pose in poses)

    def files(self) -> list[str]:
        names = {
            self._name(s, index) for s in self.signals for index in range(len(self.take.poses))
        }
        return [*names, *[FIRST_FRAME] * bool(self.carry_photo)]

    def _name(self, signal: str, index: int) -> str:
        return f"{CONTROLS}/{signal}" + (".mp4" if self.generator.rate else f"/{index:04d}.png")

    def open_videos(self, opened: ExitStack) -> dict[str, Video]:
        def video(signal: str) -> Video:
            quality: Quality = "exact" if signal == "seg" else "fine"
            return opened.enter_context(closing(Video(self.rate, self.take.frame.shape, quality)))

        return {self._name(s, 0): video(s) for s in self.signals if self.generator.rate}

    def pictures(self, index: int, view: View, carried: np.ndarray | None) -> dict[str, np.ndarray]:
        """By the name of the file that each goes into. `carried` is the photo in this view."""
        pictures = {self._name(s, index): self.picture(s, view, carried) for s in self.signals}
        return pictures | ({FIRST_FRAME: carried} if index == 0 and carried is not None else {})

    def needs_photo(self, index: int) -> bool:
        return "photo" in self.signals or index == 0

    def picture(self, signal: str, view: View, carried: np.ndarray | None = None) -> np.ndarray:
        if signal == "photo" and carried is not None:
            return np.where(to_generate(view)[..., None], BLANK, carried)
        return {
            "depth": lambda: nearness(view, self.scale),
            "edge": lambda: edges(view),
            "seg": lambda: coloured(view.layout),
            "mask": lambda: to_generate(view),
        }[signal]()

    def descriptions(self) -> dict[str, bytes]:
        if self.generator.name == "wan":
            return {CAMERAS: realestate_rows(self.take, self.rate)}
        specs = self.signals * (self.generator.name == "cosmos")
        return {f"{CONTROLS}/{signal}.json": self._cosmos_spec(signal) for signal in specs}

    def _cosmos_spec(self, signal: str) -> bytes:
        height, width = self.take.frame.shape
        spec = {
            "name": f"viewshift_{signal}",
            "model_mode": "video2video",
            "resolution": "720" if height * width > 600_000 else "480",
            "aspect_ratio": min(
                _COSMOS_FORMS, key=lambda f: abs(np.log(_COSMOS_FORMS[f] * height / width))
            ),
            "num_frames": len(self.take.poses),
            "fps": round(self.rate),
            "num_video_frames_per_chunk": min(len(self.take.poses), self.generator.frames or 0),
            "num_conditional_frames": 1,
            "num_first_chunk_conditional_frames": 0,
            "share_vision_temporal_positions": True,
            "guidance": 3.0,
            "control_guidance": 2.0 if signal == "seg" else 1.5,
            "prompt": self.prompt or self._caption(),
            signal: {"control_path": f"{signal}.mp4"},
        }
        return json.dumps(spec, indent=2).encode()

    def _caption(self) -> str:
        scene = self.take.scene
        shown = (o for o in scene.objects if o.source != "invented" and o.class_id != UNKNOWN)
        names = [*dict.fromkeys(one.name for one in sorted(shown, key=lambda o: -o.size.prod()))]
        place = f"A {scene.place}" if scene.ceiling else "An outdoor scene"
        return f"{place}, filmed in one steady shot." + f" It has: {', '.join(names[:8])}." * bool(
            names
        )
