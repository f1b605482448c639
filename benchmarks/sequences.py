"""What the accuracy benchmarks share: reading clips, and scoring pairs at a fixed gap."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from viewshift.core.labels import scores
from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation.methods import Method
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


def pooled(
    title: str, methods: Mapping[str, Method], pairs: Sequence[Pair]
) -> dict[str, dict[str, float]]:
    """Each method's `accuracy` and `miou`, over all the pairs."""
    totals = {name: scores.empty_tally() for name in methods}
    for pair in progress(pairs, title):
        for name, method in methods.items():
            totals[name] += scores.tally(method.predict([pair])[0], pair.target_layout)
    return {name: scores.label_scores(total) for name, total in totals.items()}
