"""Write a path's views to a folder, one at a time."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from viewshift.core.io import png
from viewshift.core.io.images import stretch_smooth
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.core.runtime.progress import progress
from viewshift.outputs.cameras import nerfstudio_cameras, realestate_rows
from viewshift.outputs.controls import Controls
from viewshift.outputs.floor_plan import FloorPlan
from viewshift.outputs.folder import CAMERAS, GLB, MAP_FOLDERS, PLANS, PREVIEW, OutputFolder
from viewshift.outputs.videos import Video
from viewshift.scene.following import Take
from viewshift.scene.gltf import encode_glb
from viewshift.scene.view import View

PREVIEW_SIDE, USUAL_RATE = 960, 16


@dataclass(frozen=True)
class Shot:
    take: Take
    paint: Callable[[View], np.ndarray] | None
    rate: float
    controls: Controls | None

    def write(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are files that must not be replaced, whoever wrote them."""
        take, controls, whole = self.take, self.controls, self._of_the_whole_path()
        maps = (f"{name}/{at:04d}.png" for name in MAP_FOLDERS for at in range(len(take.poses)))
        planned = [*maps, *whole, CAMERAS, PREVIEW, *(controls.files() if controls else ())]
        output = OutputFolder(folder, planned, inputs)
        painted = ((view, self.paint(view) if self.paint else None) for view in take.views())
        # A painter that cannot work fails here, before an earlier run's files go.
        first = next(painted)
        if controls and controls.carry_photo:
            controls.carry_photo(first[0])
        output.start()
        self._write_views(output, progress(chain([first], painted), "views", len(take.poses)))
        for name, data in whole.items():
            output.write(name, data)

    def _write_views(
        self, output: OutputFolder, painted: Iterable[tuple[View, np.ndarray | None]]
    ) -> None:
        take, objects = self.take, dict[int, str]()
        shrink = min(PREVIEW_SIDE / max(take.frame.shape), 1)
        height, width = (max(round(side * shrink / 2), 1) * 2 for side in take.frame.shape)
        with ExitStack() as opened, ThreadPoolExecutor() as pool:
            preview = opened.enter_context(closing(Video(self.rate, (height, width), "preview")))
            videos = self.controls.open_videos(opened) if self.controls else {}
            for index, (view, image) in enumerate(painted):
                colours = PALETTE.take(view.layout, axis=0)
                jobs = {
                    name: pool.submit(*job) for name, job in _maps(view, colours, image).items()
                }
                classes = np.zeros(int(view.instances.max()) + 1, np.uint8)
                classes[view.instances] = view.layout
                objects |= {i: NAMES[c] for i, c in enumerate(classes.tolist()) if i and c}
                preview.add(stretch_smooth(colours if image is None else image, height, width))
                if self.controls:
                    self.controls.add(output, videos, index, view)
                for name, encoded in jobs.items():
                    output.write(f"{name}/{index:04d}.png", encoded.result())
            for name, video in (videos | {PREVIEW: preview}).items():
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


def _maps(
    view: View, colours: np.ndarray, image: np.ndarray | None
) -> dict[str, tuple[Callable[[np.ndarray], bytes], np.ndarray]]:
    """Each with its encoder."""
    maps = {
        "labels": (png.encode, view.layout),
        "colours": (encode_rgb, colours),
        "instances": (png.encode, view.instances),
        "depth": (png.encode_depth, view.depth),
        "invented": (png.encode, view.invented.astype(np.uint8) * 255),
    } | ({} if image is None else {"images": (encode_rgb, image)})
    return {name: job for name, job in maps.items() if name not in view.lacks}
