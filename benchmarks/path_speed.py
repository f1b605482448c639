"""A scene's path beside plain depth warps, a shot beside its writing, and their consistency."""

import tempfile
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import typer
from speed_inputs import room
from tables import write_measures
from timing import seconds

import viewshift
from viewshift.api.files import prepare_shot
from viewshift.core.geometry.pinhole import in_frame, relative_pose, reproject, sample_nearest
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.io import png
from viewshift.core.runtime.threads import in_threads
from viewshift.outputs.views import Shot
from viewshift.scene.source import Source

SAME_SURFACE, PRESETS = 0.05, ("dolly", "truck", "pan", "orbit")


def plain_warps(source: Source, depth: np.ndarray, poses: np.ndarray) -> list[np.ndarray]:
    return [
        warp_layout(source.layout, depth, source.intrinsics, source.intrinsics, p) for p in poses
    ]


def agreement(views: viewshift.Views) -> tuple[float, float]:
    """The worst step's share of pixels that agree, and the whole path's among invented pixels."""
    worst, invented = 1.0, np.zeros(2)
    for a, b in pairwise(range(len(views.poses))):
        step = relative_pose(views.poses[a], views.poses[b])
        uvz = reproject(views.depth[a], views.intrinsics, views.intrinsics, step)
        both = in_frame(uvz) & (
            uvz[..., 2] < sample_nearest(views.depth[b], uvz) * (1 + SAME_SURFACE)
        )
        same = sample_nearest(views.layouts[b], uvz) == views.layouts[a]
        worst, made_up = min(worst, same[both].mean()), both & views.invented[a]
        invented += same[made_up].sum(), made_up.sum()
    return worst, invented[0] / max(invented[1], 1)


def writing_alone(shot: Shot, folder: Path) -> float:
    """Seconds for its PNGs and videos, from arrays in memory, by its encoders on every core."""
    made = [*map(shot.make, range(len(shot.take.poses)))]
    maps = [{name: png.decode(data) for name, data in one.files.items()} for one in made]

    def write_maps(own: dict[str, np.ndarray]) -> None:
        for name, pixels in own.items():
            encode = png.encode_rgb if pixels.ndim == 3 else png.encode
            if name.startswith("depth"):
                encode = partial(png.encode, row_filter=cv2.IMWRITE_PNG_FILTER_UP)
            (folder / name.replace("/", "-")).write_bytes(encode(pixels))

    def write() -> None:
        with ExitStack() as opened:
            videos = shot.open_videos(opened)
            for one, _ in zip(made, in_threads(write_maps, maps), strict=True):
                for name, picture in one.frames.items():
                    videos[name].add(picture)
            for name, video in videos.items():
                (folder / name.replace("/", "-")).write_bytes(video.finish())

    return seconds(write)


def against_writing(scene: viewshift.Scene, **options: object) -> str:
    with tempfile.TemporaryDirectory() as folder:
        whole = seconds(lambda: viewshift.save_shot(scene, "pan", Path(folder, "shot"), **options))
        alone = writing_alone(prepare_shot(scene, "pan", **options), Path(folder))
    return f"{whole:.1f} s, {whole / alone:.2f}× writing its files alone"


def main(side: int = 512, frames: int = 48) -> None:
    results = []
    for number, preset in enumerate(PRESETS):
        source, poses = room(number, side, side), viewshift.camera_path(preset, frames=frames)
        scene = viewshift.lift(source.layout, intrinsics=source.intrinsics)
        views = scene.views(poses)
        ours = seconds(partial(viewshift.predict, scene, poses))
        plain = seconds(partial(plain_warps, source, views.depth[0], poses))
        results.append((ours, ours / plain, *agreement(views)))
    times, ratios, worst, invented = zip(*results, strict=True)
    measures = {
        f"{frames} views at {side}×{side}": f"{min(times):.2f} to {max(times):.2f} s",
        "Against a plain depth warp a view": f"{min(ratios):.2f}× to {max(ratios):.2f}×",
        "Neighbouring views agree, at the worst step": f"{min(worst):.1%}",
        "They agree on invented pixels, over a path": f"{min(invented):.1%} to {max(invented):.1%}",
        "121 views at 720p, as maps": against_writing(scene, frames=121, size=(1280, 720)),
        "The same with lit pictures and Cosmos's controls": against_writing(
            scene, generator="cosmos", images="lit"
        ),
    }
    write_measures("path_speed", measures)


if __name__ == "__main__":
    typer.run(main)
