"""The first part of training the paper's model: on boxes and masks alone, which is far faster."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from viewshift.core.geometry.pinhole import mirrored_lens
from viewshift.core.io import png
from viewshift.core.training.stream import Row, Share, stream_rows
from viewshift.model.batch import CAMERAS, Batch, Cameras, on_device
from viewshift.model.blocks.objects import Cutouts, ObjectSet
from viewshift.model.paper.model import PaperModel
from viewshift.model.training.data import mirrored_pose
from viewshift.model.training.layouts import PairLesson

TRAINED_OBJECTS, CUT_OBJECTS = 20, 64
VIEWS_KEPT = 4096
"""A frame is in several pairs, which the stream draws near each other."""
GAINS = {"box": 3.0, "presence": 0.2}


class _View(NamedTuple):
    """Its objects, the largest first, and then one that stands for any that it lacks."""

    slots: dict[int, int]
    classes: np.ndarray
    boxes: np.ndarray
    crops: np.ndarray


@lru_cache(maxsize=VIEWS_KEPT)
def _cut(instances: bytes, layout: bytes) -> _View:
    ids, classes = (torch.from_numpy(png.decode(one).astype(int)) for one in (instances, layout))
    objects = ObjectSet.from_maps(ids[None], classes[None], CUT_OBJECTS)
    cutouts = Cutouts.of(objects.masks[0])
    parts = (objects.classes[0], cutouts.boxes, (255 * cutouts.crops).round().byte())
    slots = {one: at for at, one in enumerate(objects.ids[objects.valid].tolist())}
    return _View(slots, *(torch.cat([part, 0 * part[:1]]).numpy() for part in parts))


def _example(row: Row, mirrored: bool) -> dict[str, np.ndarray]:
    views = {s: _cut(row[f"{s}_instances"], row[f"{s}_layout"]) for s in ("source", "target")}
    ids = [*views["source"].slots, *[-1] * TRAINED_OBJECTS][:TRAINED_OBJECTS]
    example = {name: np.array(row[name], np.float32) for name in CAMERAS}
    example["pose"] = np.vstack([example["pose"].reshape(3, 4), np.eye(1, 4, 3, np.float32)])
    for side, view in views.items():
        slots = [view.slots.get(one, -1) for one in ids]
        boxes, crops = view.boxes[slots], view.crops[slots]
        if mirrored:
            boxes[:, 0], crops = (1 - boxes[:, 0]) * (boxes[:, 2] > 0), crops[..., ::-1]
        example |= {f"{side}_boxes": boxes, f"{side}_crops": crops}
        example.setdefault("classes", view.classes[slots])
    if mirrored:
        example |= {name: mirrored_lens(example[name]).astype(np.float32) for name in CAMERAS[:2]}
        example["pose"] = mirrored_pose(example["pose"])
    return example


class ObjectLesson(PairLesson):
    model: PaperModel
    weight_decay = 0.05

    def batches(self, share: Share) -> Iterator[Batch]:
        for rows, rng in stream_rows(self.pairs / "train", share):
            examples = [_example(row, rng.random() < 0.5) for row in rows]
            yield {k: torch.from_numpy(np.stack([e[k] for e in examples])) for k in examples[0]}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        device = self.model.device
        source, truth = (
            Cutouts(
                batch[f"{side}_boxes"].to(device, non_blocking=True),
                batch[f"{side}_crops"].to(device, non_blocking=True) / 255,
            )
            for side in ("source", "target")
        )
        classes, *cameras = on_device(batch, ["classes", *CAMERAS], device)
        valid = source.boxes[..., 2] > 0
        generated = self.model.generate(classes, source, valid, Cameras(*cameras))
        terms = self.model.object_losses(generated, truth, valid)
        return {name: GAINS.get(name, 1) * term for name, term in terms.items()}
