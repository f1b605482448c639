"""Time, memory and consistency of a camera path, beside a plain depth warp for each view."""

import resource
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import typer
from tables import write_measures

import viewshift
from viewshift.core.geometry.pinhole import in_frame, relative_pose, reproject, sample_nearest
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.io.images import stretch_nearest
from viewshift.inputs.examples import EXAMPLE_WORLDS, example
from viewshift.scene.source import Source

SAME_SURFACE, PRESETS = 0.05, ("dolly", "truck", "pan", "orbit")


def timed(
    work: Callable[..., object], *arguments: object, **options: object
) -> tuple[float, object]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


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


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(side: int = 512, frames: int = 48) -> None:
    examples = {name: example(name) for name in EXAMPLE_WORLDS}
    sources = {
        n: Source(stretch_nearest(s.layout, side, side), s.intrinsics) for n, s in examples.items()
    }
    first = next(iter(sources.values()))
    seconds, _ = timed(viewshift.predict, first.layout, viewshift.move(yaw=9))
    peaks, results = [], []
    for count in (frames, 10 * frames):
        poses = viewshift.camera_path("yaw=40 forward=0.3; yaw=-40", frames=count)
        with tempfile.TemporaryDirectory() as folder:
            viewshift.save_shot(first, poses, folder)
        peaks.append(peak_megabytes())
    for source, preset in zip(sources.values(), PRESETS, strict=True):
        poses = viewshift.camera_path(preset, frames=frames)
        ours, views = timed(
            viewshift.predict, source.layout, poses, intrinsics=source.intrinsics, seed=1
        )
        plain, _ = timed(plain_warps, source, views.depth[0], poses)
        results.append((ours, ours / plain, *agreement(views)))
        del views
    times, ratios, worst, invented = zip(*results, strict=True)
    measures = {
        "First call, which loads and compiles": f"{seconds:.1f} s",
        "A path's time": f"{min(times):.1f} to {max(times):.1f} s",
        "Against a plain depth warp a view": f"{min(ratios):.1f}× to {max(ratios):.1f}×",
        "Peak memory": f"{peak_megabytes():.0f} MB",
        f"Memory to write {10 * frames} views, against {frames}": f"{peaks[1] / peaks[0]:.2f}×",
        "Neighbouring views agree, at the worst step": f"{min(worst):.1%}",
        "They agree on invented pixels, over a path": f"{min(invented):.1%} to {max(invented):.1%}",
    }
    write_measures("path_speed", measures, f"Paths of {frames} views at {side}×{side}.")


if __name__ == "__main__":
    typer.run(main)
