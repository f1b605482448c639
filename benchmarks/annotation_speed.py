"""Frames to pairs beside the plain recipe, and each part's rate on one core.

Run it in a workspace after `dvc repro pairs`, with nothing else running. It works in a copy.
Both sides are timed warm: imports and compilation cost seconds once, whatever the data set's size.
"""

import io
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import plain_recipe
import torch
import typer
from ruamel.yaml import YAML
from tables import write_measures

from viewshift.pipeline.annotation.alignment import align_clip
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.tables import read_labels
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.perception.loading import load_network
from viewshift.stages import clean, depth, index, pairs, segment, track
from viewshift.workspace import inference
from viewshift.workspace.cache import CACHE_FOLDER
from viewshift.workspace.common import DATA, read_params
from viewshift.workspace.footage import Footage


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def our_stages() -> None:
    shutil.rmtree(CACHE_FOLDER, ignore_errors=True)
    with redirect_stdout(io.StringIO()):
        for stage in (index, segment, depth, clean, track, pairs):
            stage.main()


def against_the_plain_recipe(footage: Footage, frames: int) -> dict[str, str]:
    entries, plain_labels = footage.with_tables("track"), []
    networks = load_network(DATA / "segmenter", "labels"), load_network(DATA / "depth_net", "depth")

    def plain(count: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            clips = map(footage.read, entries[:count])
            plain_labels[:] = (
                plain_recipe.annotate(c, *networks, footage.size, Path(folder)) for c in clips
            )

    plain(1)
    theirs, ours = seconds(partial(plain, len(entries))), seconds(our_stages)
    labels = [read_labels(footage.table("segment", entry)) for entry in entries]
    same = np.mean(np.concatenate(labels) == np.concatenate(plain_labels))
    return {
        "Plain recipe": f"{frames / theirs:.1f} frames/s",
        "Ours": f"{frames / ours:.1f} frames/s",
        "Ratio": f"{theirs / ours:.1f}×",
        "Same labels before fusion": f"{same:.1%}",
    }


def against_the_bare_networks(footage: Footage, clips: int) -> dict[str, str]:
    entries, shares = footage.with_tables("track")[:clips], {}
    for stage, task, work in (
        ("segmenter", "labels", segment.segment),
        ("depth_net", "depth", depth.depth),
    ):
        name = replace(inference.NetworkName.of(stage, task), precision="fp32")
        network, bare, whole = inference.load(name), 0.0, 0.0
        work(name, footage, entries[0])
        for entry in entries:
            for batch in footage.read(entry).image_batches(segment.BATCH):
                size = network.input_size(*batch[0].shape[:2])
                images = network.normalise(np.zeros((len(batch), *size, 3), np.uint8))
                with torch.inference_mode():
                    bare += seconds(lambda net=network, images=images: net(images).sum().item())
            whole += seconds(partial(work, name, footage, entry))
        shares[f"`{work.__name__}` in float32, of its network's bare rate"] = f"{bare / whole:.0%}"
    return shares


def after_the_networks(footage: Footage, frames: int) -> dict[str, str]:
    entries, costs = footage.with_tables("track"), {}
    inputs = {
        e.clip: (
            clip.frames,
            [*map(flow_image, clip.images())],
            [1 / v.depth for v in footage.views(e)],
        )
        for e, clip in zip(entries, map(footage.read, entries), strict=True)
    }
    steps = {
        "alignment": lambda _, entry: align_clip(*inputs[entry.clip]),
        "cleanup": partial(clean.clean, CleanConfig()),
        "tracking": partial(track.track, TrackConfig()),
        "pairing": partial(pairs.pair, PairsConfig(), {}),
    }
    for name, step in steps.items():
        step(footage, entries[0])
        costs[name] = sum(seconds(partial(step, footage, entry)) for entry in entries) / frames
    each = ", ".join(f"{name} {1000 * cost:.1f} ms" for name, cost in costs.items())
    return {
        "After the networks, on one core": f"{1 / sum(costs.values()):.0f} frames/s",
        "Of that, a frame": each,
    }


def disk_use(frames: int) -> dict[str, str]:
    sizes = {
        stage: sum(path.stat().st_size for path in (DATA / stage).rglob("*.parquet"))
        for stage in ("segment", "depth", "clean", "track", "pairs")
    }
    each = (f"`{stage}` {size / frames / 1e3:.1f} KB" for stage, size in sizes.items())
    return {"Disk, a frame": ", ".join(each)}


def main(bare_clips: int = 4) -> None:
    params, source, here = read_params(), Footage.from_index().source, Path.cwd()
    params["data"]["source"], params["run"]["workers"] = str(source), torch.get_num_threads()
    params["segment"]["model"] = params["depth"]["model"] = "given"
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        YAML().dump(params, Path("params.yaml"))
        for name in ("segmenter", "depth_net"):
            shutil.copytree(here / DATA / name, DATA / name)
        our_stages()
        footage = Footage.from_index()
        frames = sum(len(entry.rows) for entry in footage.with_tables("track"))
        measures = against_the_plain_recipe(footage, frames)
        cv2.setNumThreads(1)
        measures |= against_the_bare_networks(footage, bare_clips)
        measures |= after_the_networks(footage, frames) | disk_use(frames)
    write_measures("annotation_speed", measures, f"{frames} frames.")


if __name__ == "__main__":
    typer.run(main)
