"""The benchmark's own test set: tours of generated properties, with true labels and depth."""

from functools import partial
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.pairs.building import build_rows
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import write_shard
from viewshift.pipeline.scenes.cameras import pick_lens, pick_walk
from viewshift.pipeline.scenes.layout_pairs import true_frame
from viewshift.pipeline.scenes.tours import TEST_SET, build_world
from viewshift.pipeline.sources.clip import Camera

VERSION = 1
"""A version's pairs never change: a test holds the generator to them."""
WORLDS, FRAMES, FRAME_RATE, OUTDOOR_SHARE, WIDE_SHARE = 100, 13, 3, 0.1, 0.3
MOVES = {
    "near": PairsConfig(min_seconds=0.3, max_seconds=2, min_overlap=0.25, per_clip=8, seed=0),
    "far": PairsConfig(min_seconds=2.01, max_seconds=4, min_overlap=0.125, per_clip=8, seed=0),
}


def write_test_set(folder: Path, worlds: int = WORLDS) -> None:
    """Shards in `near/` and `far/`. No param changes them."""
    for reach in MOVES:
        (folder / reach).mkdir(parents=True)
    list(map_jobs(partial(_write_world, folder), range(worlds), "test set"))


def _write_world(folder: Path, number: int) -> None:
    rng, name = np.random.default_rng([0, TEST_SET, number]), f"rooms{VERSION}-{number:03d}"
    world, wide = build_world(rng, OUTDOOR_SHARE), rng.random() < WIDE_SHARE
    lens, seconds = pick_lens(rng, 16 / 9, wide), np.arange(FRAMES) / FRAME_RATE
    frames = [
        true_frame(world, Camera(row, round(seconds[row] * 1e6), lens, pose))
        for row, pose in enumerate(pick_walk(world, rng, lens, seconds, wide))
    ]
    for reach, config in MOVES.items():
        try:
            rows = build_rows(name, name, frames, config)
        except InputError:
            # A tour that turns fast has no far pair that overlaps.
            continue
        truth = {"segmenter": "given", "depth_net": "given"}
        write_shard(folder / reach / f"{name}.parquet", rows, truth)
