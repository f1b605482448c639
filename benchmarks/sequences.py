"""What the accuracy benchmarks share: reading clips, and scoring pairs at a fixed gap."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import viewshift
from viewshift.core.io.digest import digest
from viewshift.core.labels import scores
from viewshift.core.labels.regions import split_objects
from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation.methods import Method
from viewshift.pipeline.annotation.alignment import measured_view
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.pairs.building import AnnotatedFrame, pair_row
from viewshift.pipeline.pairs.shards import Pair
from viewshift.pipeline.sources.clip import Clip
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.discovery import discover

SIZE = 128


def read_clips(source: Path) -> list[Clip]:
    return [location.read(source, DataConfig().frame_rate) for location in discover(source)]


def make_pairs(
    name: str,
    objects: Sequence[Objects],
    views: Sequence[DepthView],
    chosen: Iterable[tuple[int, int]],
) -> Iterator[Pair]:
    """With no filter on overlap or on how the depth was aligned."""
    frames = [AnnotatedFrame(*parts, None, 1.0) for parts in zip(objects, views, strict=True)]
    for source, target in chosen:
        yield Pair.from_row(pair_row(name, name, frames[source], frames[target], 1.0))


def true_pairs(source: Path, gap: int, every: int = 1) -> list[Pair]:
    """Of footage with true labels and depth: frame i to frame i + gap."""
    pairs: list[Pair] = []
    for clip in read_clips(source):
        layouts = [frame.read_truth("labels", SIZE) for frame in clip.frames]
        objects = [Objects(layout, split_objects(layout)) for layout in layouts]
        views = [measured_view(frame, frame.read_truth("depth", SIZE)) for frame in clip.frames]
        chosen = [(index, index + gap) for index in range(0, len(views) - gap, every)]
        pairs += make_pairs(clip.name, objects, views, chosen)
    return pairs


def scene_methods() -> dict[str, Method]:
    """Unfurnished scenes, one for each source. A clip's lens is taken not to change."""

    scenes: dict[str, viewshift.Scene] = {}

    def view(pair: Pair, with_depth: bool) -> np.ndarray:
        depth = pair.source_depth if with_depth else None
        key = digest(pair.clip, pair.source_row, pair.source_layout.tobytes(), with_depth)
        if key not in scenes:
            scenes[key] = viewshift.lift(
                pair.source_layout, intrinsics=pair.intrinsics, depth=depth, furnish=False
            )
        return scenes[key].view(pair.pose).layout

    def predict(with_depth: bool, pairs: list[Pair]) -> list[np.ndarray]:
        return [view(pair, with_depth) for pair in pairs]

    names = {"scene": False, "scene_with_depth": True}
    return {name: Method(partial(predict, given), given) for name, given in names.items()}


def pooled(
    title: str, methods: Mapping[str, Method], pairs: Sequence[Pair]
) -> dict[str, dict[str, float]]:
    """Each method's `accuracy` and `miou`, over all the pairs."""
    totals = {name: scores.empty_tally() for name in methods}
    for pair in progress(pairs, title):
        for name, method in methods.items():
            totals[name] += scores.tally(method.predict([pair])[0], pair.target_layout)
    return {name: scores.label_scores(total) for name, total in totals.items()}
