"""Factored3D's measures: each object's errors, and average precision under five thresholds."""

from dataclasses import dataclass, field

import numpy as np

from viewshift.apps.factored.records import Things
from viewshift.pipeline.annotation.tracking import box_iou

# A detection is right if each error is below its limit. Overlaps count as 1 - IoU.
LIMITS = {"box": 0.5, "rotation": 30.0, "translation": 1.0, "shape": 0.75, "scale": 0.5}


def errors(ours: Things, theirs: Things) -> np.ndarray:
    """Between each of ours and each of theirs, in the order of `LIMITS`."""
    cosines = (np.einsum("aij,bij->ab", ours.rotations, theirs.rotations) - 1) / 2
    a, b = (np.packbits(one.voxels, axis=3) for one in (ours, theirs))
    both, either = (
        np.bitwise_count(join(a[:, None], b)).sum(axis=(2, 3, 4))
        for join in (np.bitwise_and, np.bitwise_or)
    )
    columns = [
        1 - box_iou(ours.boxes, theirs.boxes),
        np.degrees(np.arccos(cosines.clip(-1, 1))),
        np.linalg.norm(ours.translations[:, None] - theirs.translations, axis=2),
        1 - both / np.maximum(either, 1),
        np.abs(np.log2(ours.sizes[:, None] / theirs.sizes)).mean(axis=2),
    ]
    return np.stack(columns, axis=2)


def medians(own_errors: np.ndarray) -> dict[str, float | None]:
    """Of objects that were each predicted from their true box."""
    names = ("rotation_degrees", "translation_metres", "voxel_iou", "mean_voxel_iou", "scale_log2")
    if not len(own_errors):
        return dict.fromkeys(names)
    _, rotation, translation, shape, scale = np.median(own_errors, axis=0).tolist()
    # Over half of all objects are plain boxes, so the median says little about shape.
    overlaps = (1 - shape, 1 - float(own_errors[:, 3].mean()))
    return dict(zip(names, (rotation, translation, *overlaps, scale), strict=True))


@dataclass
class Detections:
    pictures: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)

    def add(self, ours: Things, chances: np.ndarray, theirs: Things) -> None:
        self.pictures.append((chances, errors(ours, theirs)))

    def summary(self) -> dict[str, float]:
        """AP under all five thresholds, and with each dropped."""
        dropped = {f"without_{name}": self._precision(LIMITS | {name: np.inf}) for name in LIMITS}
        return {"all": self._precision(LIMITS)} | dropped

    def _precision(self, limits: dict[str, float]) -> float:
        ranked, true_count = [], sum(table.shape[1] for _, table in self.pictures)
        for chances, table in self.pictures:
            free = np.ones(table.shape[1], bool)
            for at in np.argsort(-chances, kind="stable"):
                right = np.flatnonzero(free & (table[at] <= [*limits.values()]).all(axis=1))
                if len(right):
                    free[right[table[at, right, 0].argmin()]] = False
                ranked.append((chances[at], len(right) > 0))
        hits = np.array([hit for _, hit in sorted(ranked, key=lambda one: -one[0])], bool)
        precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        return float(np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / max(true_count, 1))
