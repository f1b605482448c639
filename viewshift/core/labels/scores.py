"""Scores for labels and for depth."""

import numpy as np
from jaxtyping import Float, Int

from viewshift.core.labels.vocabulary import CLASS_COUNT, NAMES, UNKNOWN

Tally = Int[np.ndarray, "*groups 3 classes"]
"""Per class: pixels right, pixels in the truth, pixels predicted. Tallies add up."""


def tally(predicted: np.ndarray, truth: np.ndarray) -> Tally:
    """True unknowns are ignored; a predicted unknown is wrong."""
    known = truth != UNKNOWN
    predicted, truth = predicted[known], truth[known]
    groups = (truth[predicted == truth], truth, predicted)
    return np.stack([np.bincount(group, minlength=CLASS_COUNT) for group in groups])


def empty_tally() -> Tally:
    return np.zeros((3, CLASS_COUNT), dtype=np.int64)


def accuracy(total: Tally) -> float:
    right, true, _ = total.sum(axis=1)
    return float(right / true) if true else float("nan")


def mean_iou(total: Tally) -> float:
    """Over the classes present in the truth."""
    right, true, predicted = total[:, total[1] > 0]
    return float(np.mean(right / (true + predicted - right))) if len(true) else float("nan")


def class_iou(total: Tally) -> dict[str, float]:
    """By name, for the classes present in the truth."""
    right, true, predicted = total
    return {NAMES[c]: float(right[c] / (true + predicted - right)[c]) for c in np.flatnonzero(true)}


def label_scores(total: Tally) -> dict[str, float]:
    return {"miou": mean_iou(total), "accuracy": accuracy(total)}


def abs_rel(depth: Float[np.ndarray, "h w"], truth: Float[np.ndarray, "h w"]) -> float:
    known = (truth > 0) & (depth > 0)
    return float(np.mean(np.abs(depth[known] - truth[known]) / truth[known]))


def best_scale_and_shift(
    disparity: Float[np.ndarray, "h w"], truth: Float[np.ndarray, "h w"]
) -> Float[np.ndarray, "h w"]:
    """The depth 1 / (a * disparity + b) with the least AbsRel, by reweighted least squares."""
    d, z = disparity[truth > 0].astype(np.float64), truth[truth > 0].astype(np.float64)
    design = np.stack([d * z, z], axis=1)
    weights = np.ones_like(z)
    for _ in range(8):
        weighted = design.T * weights
        a, b = np.linalg.lstsq(weighted @ design, weighted.sum(axis=1))[0]
        ratio = np.maximum(design @ [a, b], 0.3)
        weights = 1 / (np.maximum(np.abs(ratio - 1), 0.01) * ratio**2)
    return 1 / np.maximum(a * disparity + b, 1 / z.max())
