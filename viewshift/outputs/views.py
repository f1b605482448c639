"""Write a path's views to a folder, one at a time."""

import json
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING

import av
import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.io import png
from viewshift.core.io.images import stretch_smooth
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.core.runtime.progress import progress
from viewshift.outputs.folder import CAMERAS, MAP_FOLDERS, PREVIEW, UNFINISHED, OutputFolder

if TYPE_CHECKING:
    from viewshift.scene.view import View

PREVIEW_SIDE, PREVIEW_RATE = 960, 16


def path_files(count: int) -> list[str]:
    maps = [f"{folder}/{index:04d}.png" for folder in MAP_FOLDERS for index in range(count)]
    return [*maps, CAMERAS, PREVIEW]


def write_views(
    output: OutputFolder,
    views: Iterable["View"],
    poses: np.ndarray,
    intrinsics: Intrinsics,
    paint: Callable[["View"], np.ndarray] | None = None,
) -> None:
    painted = ((view, paint(view) if paint else None) for view in views)
    # A painter that cannot work fails here, before an earlier run's files go.
    painted_views = chain([next(painted)], painted)
    output.start()
    scratch, objects = output.folder / f"{UNFINISHED}.mp4", dict[int, str]()
    with av.open(str(scratch), "w") as video:
        stream = video.add_stream(
            "h264", rate=PREVIEW_RATE, options={"preset": "veryfast", "threads": "1"}
        )
        for index, (view, image) in enumerate(progress(painted_views, "views", len(poses))):
            colours = PALETTE[view.layout]
            for folder, data in _encode(view, colours, image).items():
                output.write(f"{folder}/{index:04d}.png", data)
            classes = np.zeros(int(view.instances.max()) + 1, np.uint8)
            classes[view.instances] = view.layout
            objects |= {i: NAMES[c] for i, c in enumerate(classes.tolist()) if i and c}
            shrink = min(PREVIEW_SIDE / max(view.layout.shape), 1)
            # H.264 needs even sides.
            height, width = (max(round(side * shrink / 2), 1) * 2 for side in view.layout.shape)
            if index == 0:
                stream.height, stream.width = height, width
            shown = stretch_smooth(colours if image is None else image, height, width)
            frame = av.VideoFrame.from_ndarray(shown, "rgb24")
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    output.write(PREVIEW, scratch.read_bytes())
    scratch.unlink()
    cameras = {
        "intrinsics": intrinsics.tolist(),
        "poses": poses.round(9).tolist(),
        "objects": objects,
    }
    output.write(CAMERAS, json.dumps(cameras).encode())


def _encode(view: "View", colours: np.ndarray, image: np.ndarray | None) -> dict[str, bytes]:
    maps = {
        "labels": (png.encode, view.layout),
        "colours": (encode_rgb, colours),
        "instances": (png.encode, view.instances),
        "depth": (png.encode_depth, view.depth),
        "invented": (png.encode, view.invented.astype(np.uint8) * 255),
    } | ({} if image is None else {"images": (encode_rgb, image)})
    return {name: encode(one) for name, (encode, one) in maps.items() if name not in view.lacks}
