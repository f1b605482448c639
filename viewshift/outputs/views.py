"""Write a path's views to a folder, a few at a time."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewshift.core.io import png
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.colours import coloured
from viewshift.core.labels.regions import describe_objects
from viewshift.core.labels.vocabulary import NAMES
from viewshift.core.runtime.progress import progress
from viewshift.core.runtime.threads import in_threads
from viewshift.outputs.cameras import nerfstudio_cameras, realestate_rows
from viewshift.outputs.controls import Controls
from viewshift.outputs.floor_plan import FloorPlan
from viewshift.outputs.folder import CAMERAS, GLB, MAP_FOLDERS, PLANS, PREVIEW, OutputFolder
from viewshift.outputs.videos import Video
from viewshift.scene.following import Take
from viewshift.scene.gltf import encode_glb
from viewshift.scene.view import View

PREVIEW_SIDE, USUAL_RATE = 960, 16


class Made(NamedTuple):
    """All that is written of one view."""

    files: dict[str, bytes]
    frames: dict[str, np.ndarray]
    """By the name of their video."""
    objects: dict[int, str]


@dataclass(frozen=True)
class Shot:
    take: Take
    paint: Callable[[View], np.ndarray] | None
    rate: float
    controls: Controls | None
    paints_by_network: bool = False
    """Such a painter takes every core, and cannot be shared by threads."""

    def write(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are files that must not be replaced, whoever wrote them."""
        take, controls, whole = self.take, self.controls, self._of_the_whole_path()
        maps = (f"{name}/{at:04d}.png" for name in MAP_FOLDERS for at in range(len(take.poses)))
        planned = [*maps, *whole, CAMERAS, PREVIEW, *(controls.files() if controls else ())]
        output = OutputFolder(folder, planned, inputs)
        # A painter that cannot work fails here, before an earlier run's files go.
        first = self.make(0)
        output.start()
        spread = in_threads if take.is_of_scene and not self.paints_by_network else map
        rest = spread(self.make, range(1, len(take.poses)))
        self._write_views(output, progress(chain([first], rest), "views", len(take.poses)))
        for name, data in whole.items():
            output.write(name, data)

    def make(self, index: int) -> Made:
        view = self.take.draw(self.take.poses[index])
        colours, image = coloured(view.layout), self.paint(view) if self.paint else None
        files = {f"{name}/{index:04d}.png": data for name, data in _maps(view, colours, image)}
        frames = {PREVIEW: colours if image is None else image}
        for name, picture in self._control_pictures(index, view, image).items():
            if name.endswith(".png"):
                files[name] = encode_rgb(picture)
            else:
                frames[name] = picture
        ids, classes, _ = describe_objects(view.instances, view.layout)
        named = {i: NAMES[c] for i, c in zip(ids.tolist(), classes, strict=True) if c}
        return Made(files, frames, named)

    def _control_pictures(
        self, index: int, view: View, image: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        if not (controls := self.controls):
            return {}
        carried = None
        if (carry := controls.carry_photo) and controls.needs_photo(index):
            carried = image if carry is self.paint else carry(view)
        return controls.pictures(index, view, carried)

    def open_videos(self, opened: ExitStack) -> dict[str, Video]:
        shrink = min(PREVIEW_SIDE / max(self.take.frame.shape), 1)
        shape = tuple(max(round(side * shrink / 2), 1) * 2 for side in self.take.frame.shape)
        preview = opened.enter_context(closing(Video(self.rate, shape, "preview")))
        return (self.controls.open_videos(opened) if self.controls else {}) | {PREVIEW: preview}

    def _write_views(self, output: OutputFolder, views: Iterable[Made]) -> None:
        take, objects = self.take, dict[int, str]()
        with ExitStack() as opened:
            videos = self.open_videos(opened)
            for made in views:
                objects |= made.objects
                for name, picture in made.frames.items():
                    videos[name].add(picture)
                for name, data in made.files.items():
                    output.write(name, data)
            for name, video in videos.items():
                output.write(name, video.finish())
        cameras = {
            "intrinsics": take.frame.intrinsics.tolist(),
            "poses": take.poses.round(9).tolist(),
        }
        output.write(
            CAMERAS, json.dumps(cameras | {"objects": objects, "unit": take.scene.unit}).encode()
        )

    def _of_the_whole_path(self) -> dict[str, bytes]:
        take = self.take
        files = {
            "transforms.json": nerfstudio_cameras(take, "images" if self.paint else "colours"),
            "cameras.txt": realestate_rows(take, self.rate),
        }
        if take.is_of_scene:
            files[GLB] = encode_glb(take.scene, take.poses, take.frame, self.rate)
        if take.is_of_scene and take.scene.ceiling is not None:
            sketch = FloorPlan(take.scene, take.poses).sketch()
            files |= dict(zip(PLANS, (sketch.png(), sketch.svg()), strict=True))
        return files | (self.controls.descriptions() if self.controls else {})


def _maps(view: View, colours: np.ndarray, image: np.ndarray | None) -> list[tuple[str, bytes]]:
    maps = {
        "labels": (png.encode, view.layout),
        "colours": (encode_rgb, colours),
        "instances": (png.encode, view.instances),
        "depth": (png.encode_depth, view.depth),
        "invented": (png.encode, view.invented * np.uint8(255)),
    } | ({} if image is None else {"images": (encode_rgb, image)})
    return [(name, encode(one)) for name, (encode, one) in maps.items() if name not in view.lacks]
