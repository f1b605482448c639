"""Write a path's views to a folder, one at a time."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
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


def write_take(
    folder: Path,
    take: Take,
    paint: Callable[[View], np.ndarray] | None = None,
    rate: float = USUAL_RATE,
    controls: Controls | None = None,
    inputs: Iterable[Path] = (),
) -> None:
    """`inputs` are files that must not be replaced, whoever wrote them."""
    whole = _of_the_whole_path(take, "images" if paint else "colours", rate)
    maps = (f"{name}/{index:04d}.png" for name in MAP_FOLDERS for index in range(len(take.poses)))
    planned = [*maps, *whole, CAMERAS, PREVIEW, *(controls.files() if controls else ())]
    output = OutputFolder(folder, planned, inputs)
    painted = ((view, paint(view) if paint else None) for view in take.views())
    # A painter that cannot work fails here, before an earlier run's files go.
    first = next(painted)
    if controls and controls.carry_photo:
        controls.carry_photo(first[0])
    output.start()
    shrink, objects = min(PREVIEW_SIDE / max(take.frame.shape), 1), dict[int, str]()
    height, width = (max(round(side * shrink / 2), 1) * 2 for side in take.frame.shape)
    preview = Video(rate, (height, width), "preview")
    with ThreadPoolExecutor() as pool:
        for index, (view, image) in enumerate(
            progress(chain([first], painted), "views", len(take.poses))
        ):
            colours = PALETTE.take(view.layout, axis=0)
            encoding = {
                name: pool.submit(*job) for name, job in _maps(view, colours, image).items()
            }
            classes = np.zeros(int(view.instances.max()) + 1, np.uint8)
            classes[view.instances] = view.layout
            objects |= {i: NAMES[c] for i, c in enumerate(classes.tolist()) if i and c}
            preview.add(stretch_smooth(colours if image is None else image, height, width))
            if controls:
                controls.add(output, index, view)
            for name, encoded in encoding.items():
                output.write(f"{name}/{index:04d}.png", encoded.result())
    if controls:
        controls.finish(output)
    cameras = {
        "intrinsics": take.frame.intrinsics.tolist(),
        "poses": take.poses.round(9).tolist(),
        "objects": objects,
        "unit": take.scene.unit,
    }
    for name, data in (
        whole | {PREVIEW: preview.finish(), CAMERAS: json.dumps(cameras).encode()}
    ).items():
        output.write(name, data)


def _of_the_whole_path(take: Take, pictures: str, rate: float) -> dict[str, bytes]:
    files = {
        "transforms.json": nerfstudio_cameras(take, pictures),
        "cameras.txt": realestate_rows(take, rate),
    }
    if take.is_of_scene:
        files[GLB] = encode_glb(take.scene, take.poses, take.frame, rate)
    if take.is_of_scene and take.scene.ceiling is not None:
        sketch = FloorPlan(take.scene, take.poses).sketch()
        files |= dict(zip(PLANS, (sketch.png(), sketch.svg()), strict=True))
    return files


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
