"""Choose a clip's pairs, and turn them into shard rows."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io import png
from viewshift.core.io.digest import digest
from viewshift.core.labels.regions import describe_objects
from viewshift.pipeline.annotation.tables import UNFUSED, DepthView, Objects, objects_of, view_of
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.occlusion import occlusion_order

OVERLAP_GRID, OVERLAP_DEPTH_TOLERANCE = 32, 0.3
_ABSENT = (0, [0.0] * 4)


class AnnotatedFrame:
    def __init__(
        self, objects: Objects, view: DepthView, true_labels: np.ndarray | None, order_margin: float
    ) -> None:
        self.objects, self.view, self.true_labels = objects, view, true_labels
        self.row, self.time, self.order_margin = view.camera.row, view.camera.time, order_margin

    @cached_property
    def pngs(self) -> dict[str, bytes]:
        return {
            "layout": png.encode(self.objects.labels),
            "instances": png.encode(self.objects.instances.astype(np.uint16)),
            "depth": png.encode_depth(self.view.depth),
        }

    @cached_property
    def truth_png(self) -> bytes | None:
        return None if self.true_labels is None else png.encode(self.true_labels)

    @cached_property
    def described(self) -> dict[int, tuple[int, list[float]]]:
        ids, classes, boxes = describe_objects(self.objects.instances, self.objects.labels)
        return dict(
            zip(ids.tolist(), zip(classes.tolist(), boxes.tolist(), strict=True), strict=True)
        )

    @cached_property
    def order(self) -> list[tuple[int, int]]:
        return occlusion_order(self.objects.instances, self.view.depth, self.order_margin)


class StoredFrame(AnnotatedFrame):
    """From its rows in two tables. A long clip has few frames in pairs, and only those are read."""

    def __init__(
        self,
        tracked: dict[str, Any],
        depth: dict[str, Any],
        read_truth: Callable[[], np.ndarray] | None,
        order_margin: float,
    ) -> None:
        self._tracked, self._depth, self._read_truth = tracked, depth, read_truth
        self.row, self.time, self.order_margin = depth["row"], depth["time"], order_margin
        ids = {"layout": tracked["labels"], "instances": tracked["instances"]}
        self.pngs = ids | {"depth": depth["depth"]}

    @cached_property
    def objects(self) -> Objects:  # type: ignore[override]
        return objects_of(self._tracked)

    @cached_property
    def view(self) -> DepthView:  # type: ignore[override]
        return view_of(self._depth)

    @cached_property
    def true_labels(self) -> np.ndarray | None:  # type: ignore[override]
        return self._read_truth() if self._read_truth else None


def share_voters(a: Objects, b: Objects) -> bool:
    return a.group == b.group != UNFUSED


def overlap(a: DepthView, b: DepthView) -> float:
    step = max(len(a.depth) // OVERLAP_GRID, 1)
    seen = (x.seen_in(y, OVERLAP_DEPTH_TOLERANCE, step) for x, y in ((a, b), (b, a)))
    return min(np.count_nonzero(one >= 0) / one.size for one in seen)


def build_rows(
    clip: str, video: str, frames: Sequence[AnnotatedFrame], config: PairsConfig
) -> list[dict[str, Any]]:
    """Both directions of each chosen pair, ordered by source and then by target."""
    times = [frame.time for frame in frames]
    candidates = [
        (first, second)
        for first, time in enumerate(times)
        for second in range(
            bisect_left(times, time + round(config.min_seconds * 1e6)),
            bisect_right(times, time + round(config.max_seconds * 1e6) + 1000),
        )
    ]
    rng = np.random.default_rng([config.seed, int(digest(clip), 16)])
    chosen, dropped = list[tuple[int, int, float]](), Counter[str]()
    for choice in rng.permutation(len(candidates)):
        first, second = candidates[choice]
        a, b = frames[first], frames[second]
        if share_voters(a.objects, b.objects):
            dropped["had their labels fused together"] += 1
        elif a.view.shot != b.view.shot:
            dropped["have a cut between them"] += 1
        elif a.view.camera.world is None or not a.view.shares_world(b.view):
            dropped["have no cameras that were solved together"] += 1
        elif not (a.view.usable and b.view.usable):
            dropped["have depth that could not be aligned to the cameras"] += 1
        elif not (a.described and b.described):
            dropped["have no labels"] += 1
        elif (shared := overlap(a.view, b.view)) < config.min_overlap:
            dropped["overlap too little"] += 1
        else:
            chosen += [(first, second, shared), (second, first, shared)]
        if len(chosen) + 2 > config.per_clip:
            break
    if not chosen:
        reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        gap = f"{config.min_seconds:g} to {config.max_seconds:g} s apart"
        raise InputError(f"of the frames {gap}, {reasons}" if dropped else f"no frames are {gap}")
    return [pair_row(clip, video, frames[s], frames[t], share) for s, t, share in sorted(chosen)]


def listed_rows(
    clip: str, video: str, frames: Sequence[AnnotatedFrame], listed: Sequence[int]
) -> list[dict[str, Any]]:
    """A public list's pairs, whatever their gap and overlap. A pose needs aligned depth."""
    by_row = {frame.row: frame for frame in frames}
    pairs = [(by_row[s], by_row[t]) for s, t in zip(listed[::2], listed[1::2], strict=True)]
    pairs = [(a, b) for a, b in pairs if a.view.shares_world(b.view)]
    if not (pairs := [(a, b) for a, b in pairs if a.view.usable and b.view.usable]):
        raise InputError("its listed frames have depth that could not be aligned to the cameras")
    return [pair_row(clip, video, a, b, overlap(a.view, b.view)) for a, b in pairs]


def pair_row(
    clip: str, video: str, source: AnnotatedFrame, target: AnnotatedFrame, shared: float
) -> dict[str, Any]:
    everything = dict(sorted((source.described | target.described).items()))
    row: dict[str, Any] = {
        "clip": clip,
        "video": video,
        "intrinsics": source.view.camera.intrinsics.tolist(),
        "target_intrinsics": target.view.camera.intrinsics.tolist(),
        "pose": source.view.pose_to(target.view)[:3].ravel().tolist(),
        "overlap": shared,
        "target_depth_unit": target.view.unit / source.view.unit,
        "true_target_layout": target.truth_png,
        "track_ids": list(everything),
        "classes": [class_id for class_id, _ in everything.values()],
        "order_front": [front for front, _ in source.order],
        "order_back": [back for _, back in source.order],
    }
    for side, frame in (("source", source), ("target", target)):
        boxes = [frame.described.get(track, _ABSENT)[1] for track in everything]
        row |= {f"{side}_{name}": data for name, data in frame.pngs.items()}
        row[f"{side}_boxes"] = [*chain.from_iterable(boxes)]
        row[f"{side}_time"], row[f"{side}_row"] = frame.time, frame.row
    return row
