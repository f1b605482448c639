"""Score each annotation stage against the truth, where the source has any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import IS_STUFF
from viewshift.pipeline.annotation.config import TrackConfig
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.annotation.tracking import track_clip
from viewshift.pipeline.pairs.occlusion import edge_steps, occlusion_order
from viewshift.pipeline.sources.clip import Frame

MATCH_IOU = 0.5


def thing_masks(frame: Objects, min_area: float) -> np.ndarray:
    """Stuff is left out, as its ids cannot be wrong, and so are objects too small to annotate."""
    ids = np.where(IS_STUFF[frame.labels], 0, frame.instances).astype(np.int64)
    return np.where(np.bincount(ids.ravel())[ids] >= min_area * ids.size, ids, 0)


def identity_counts(tracked: Sequence[np.ndarray], truth: Sequence[np.ndarray]) -> np.ndarray:
    """Twice the detections with the right identity, and all detections: IDF1 is their ratio."""
    together, detections = Counter[tuple[int, int]](), 0
    for ours, theirs in zip(tracked, truth, strict=True):
        our_areas, their_areas = np.bincount(ours.ravel()), np.bincount(theirs.ravel())
        detections += int(np.count_nonzero(our_areas[1:]) + np.count_nonzero(their_areas[1:]))
        keys, shared = np.unique(
            (ours << 16 | theirs)[(ours > 0) & (theirs > 0)], return_counts=True
        )
        a, b = keys >> 16, keys & 0xFFFF
        hit = shared / (our_areas[a] + their_areas[b] - shared) > MATCH_IOU
        together.update(zip(a[hit].tolist(), b[hit].tolist(), strict=True))
    if not together:
        return np.array([0, detections])
    rows, columns = (
        np.unique(side, return_inverse=True)[1] for side in zip(*together, strict=True)
    )
    table = np.zeros((rows.max() + 1, columns.max() + 1), dtype=np.int64)
    table[rows, columns] = list(together.values())
    return np.array([2 * table[linear_sum_assignment(table, maximize=True)].sum(), detections])


@dataclass
class AnnotationScores:
    track_config: TrackConfig
    min_area: float
    order_margin: float
    tallies: dict[str, np.ndarray] = field(default_factory=dict)
    ratios: dict[str, np.ndarray] = field(default_factory=dict)

    def add_clip(
        self,
        frames: Sequence[Frame],
        raw: Sequence[np.ndarray],
        tracked: Sequence[Objects],
        views: Sequence[DepthView],
    ) -> None:
        size = len(raw[0])
        for frame, labels, objects, view in zip(frames, raw, tracked, views, strict=True):
            if "labels" in frame.truth:
                truth = frame.read_truth("labels", size)
                for stage, predicted in (("segment", labels), ("clean", objects.labels)):
                    self.tallies[stage] = self.tallies.get(stage, 0) + scores.tally(
                        predicted, truth
                    )
            if "depth" in frame.truth and view.usable:
                self._add_depth(objects, view, frame.read_truth("depth", size))
        if all({"labels", "instances"} <= frame.truth.keys() for frame in frames):
            truths = [
                Objects(f.read_truth("labels", size), f.read_truth("instances", size))
                for f in frames
            ]
            self._add_tracks(truths, tracked, views)

    def _count(self, name: str, part: float, whole: float) -> None:
        self.ratios[name] = self.ratios.get(name, 0) + np.array([part, whole])

    def _add_depth(self, objects: Objects, view: DepthView, truth: np.ndarray) -> None:
        if (known := (truth > 0) & (view.depth > 0)).any():
            self._count(
                "depth.abs_rel", scores.abs_rel(view.depth * np.median(truth[known]), truth), 1
            )
        true_steps = edge_steps(objects.instances, truth)
        for front, back in occlusion_order(objects.instances, view.depth, self.order_margin):
            if (step := true_steps.get((min(front, back), max(front, back)))) is not None:
                self._count("pairs.order_accuracy", step * (back - front) > 0, 1)

    def _add_tracks(
        self, truths: list[Objects], tracked: Sequence[Objects], views: Sequence[DepthView]
    ) -> None:
        true_masks = [thing_masks(truth, self.min_area) for truth in truths]
        detections = [Objects(t.labels, masks) for t, masks in zip(truths, true_masks, strict=True)]
        retracked = track_clip(detections, views, self.track_config)
        for name, frames in (("track.idf1", tracked), ("track.idf1_on_true_masks", retracked)):
            ours = [thing_masks(frame, self.min_area) for frame in frames]
            self._count(name, *identity_counts(ours, true_masks))

    def summary(self) -> dict[str, dict[str, float]]:
        result = {stage: scores.label_scores(total) for stage, total in self.tallies.items()}
        for name, (part, whole) in self.ratios.items():
            stage, score = name.split(".")
            if whole:
                result.setdefault(stage, {})[score] = float(part / whole)
        return result
