"""A view with holes, as the tensors that the completion network takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from viewshift.core.geometry.raster import Canvas
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.vocabulary import IDS, IS_STUFF, UNKNOWN
from viewshift.model.blocks.objects import MAX_OBJECTS

STAPLES = tuple(IDS[name] for name in ("wall", "floor", "ceiling", "sky"))
"""These may come into view although the source shows none."""


def with_staples(classes: np.ndarray) -> np.ndarray:
    """A table of each object id's class, with an object added for each staple that has none."""
    return np.append(classes, [staple for staple in STAPLES if staple not in classes]).astype(
        np.int64
    )


@dataclass
class PartialViews:
    """Candidates are the objects that may fill a hole: those in view, and all the scene's stuff."""

    ids: Tensor
    classes: Tensor
    valid: Tensor
    distance: Tensor
    """From each candidate, in cells; 0 on it."""
    hole: Tensor
    nearest: Tensor
    """Holes filled with the nearest object's id. Likewise the nearest stuff, and both depths."""
    nearest_stuff: Tensor
    log_depth: Tensor
    stuff_log_depth: Tensor
    intrinsics: Tensor

    @classmethod
    def of(
        cls, canvases: Sequence[Canvas], class_tables: Sequence[np.ndarray], intrinsics: Tensor
    ) -> "PartialViews":
        views = [_describe(*view) for view in zip(canvases, class_tables, strict=True)]
        columns = [[torch.from_numpy(view[name]) for view in views] for name in views[0]]
        padded = (torch.nn.utils.rnn.pad_sequence(column, batch_first=True) for column in columns)
        fields = dict(
            zip(views[0], (tensor.to(intrinsics.device) for tensor in padded), strict=True)
        )
        fields["ids"] = torch.where(fields["valid"], fields["ids"], -1)
        return cls(**fields, intrinsics=intrinsics)


def _describe(canvas: Canvas, classes: np.ndarray) -> dict[str, np.ndarray]:
    seen = canvas.ids >= 0
    areas = np.bincount(canvas.ids[seen], minlength=len(classes))
    rank = (areas + IS_STUFF[classes] * seen.size) * (classes != UNKNOWN)
    ids = np.argsort(-rank, kind="stable")[: min(np.count_nonzero(rank), MAX_OBJECTS)]
    distance = [
        cv2.distanceTransform((canvas.ids != one).view(np.uint8), cv2.DIST_L2, 3) for one in ids
    ]
    known = seen & (classes[canvas.ids] != UNKNOWN)
    log_depth = np.log(np.where(seen, canvas.depth, 1), dtype=np.float32)
    both = np.stack([canvas.ids, log_depth], axis=-1)
    nearest = fill_nearest(both, known)
    stuff = fill_nearest(both, known & IS_STUFF[classes[canvas.ids]])
    return {
        "ids": ids,
        "classes": classes[ids],
        "valid": np.ones(len(ids), dtype=bool),
        "distance": np.minimum(distance, len(seen), dtype=np.float32),
        "hole": ~seen,
        "nearest": nearest[..., 0].astype(np.int64),
        "nearest_stuff": stuff[..., 0].astype(np.int64),
        "log_depth": np.where(seen, log_depth, nearest[..., 1]).astype(np.float32),
        "stuff_log_depth": stuff[..., 1].astype(np.float32),
    }
