"""Training OrderNet on the shards' occlusion labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.core.io.weights import save_weights
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.stream import Share
from viewshift.model.blocks.layers import device_of, resize
from viewshift.model.config import OrderConfig
from viewshift.model.paper.order import SIDE, OrderNet
from viewshift.model.training.data import batched, require_pairs, spread_pairs, stream_pairs
from viewshift.pipeline.pairs.shards import Pair

PAIRS_PER_STEP, LABELS_PER_PAIR, VALIDATION_PAIRS = 16, 6, 200

Examples = tuple[Tensor, Tensor]
"""Masks and classes of touching objects, the front one first."""


class OrderLesson(Lesson[Examples]):
    model: OrderNet
    mixed_on_cpu = False

    def __init__(self, config: OrderConfig, pairs: Path) -> None:
        require_pairs(pairs / "train")
        torch.manual_seed(config.seed)
        self.model, self.pairs = OrderNet(), pairs
        self.schedule = Schedule(
            **config.model_dump(), batch=PAIRS_PER_STEP, learning_rate=3e-3, validations=1
        )

    def batches(self, share: Share) -> Iterator[Examples]:
        for pairs, rng in stream_pairs(self.pairs / "train", share):
            masks, classes = _examples(pairs, rng)
            yield _spill(masks, rng) if len(masks) else masks, classes

    def _logits(self, examples: Examples) -> Tensor:
        return self.model(*(part.to(device_of(self.model)) for part in examples))

    def losses(self, batch: Examples) -> dict[str, Tensor]:
        return {"order": F.softplus(-self._logits(batch)).mean()} if len(batch[0]) else {}

    def validate(self) -> dict[str, float]:
        right, rng = list[bool](), np.random.default_rng(0)
        for pairs in batched(spread_pairs(self.pairs / "val", VALIDATION_PAIRS), PAIRS_PER_STEP):
            examples = _examples(pairs, rng)
            right += (self._logits(examples) > 0).tolist() if len(examples[0]) else []
        return {"accuracy": float(np.mean(right))} if right else {}

    def save(self, path: Path, step: int) -> None:
        save_weights(self.model, path, accuracy=self.validate().get("accuracy"))


def _examples(pairs: list[Pair], rng: np.random.Generator) -> Examples:
    masks, classes = [torch.zeros(0, 2, SIDE, SIDE)], [np.zeros((0, 2), np.int64)]
    for pair in pairs:
        order = rng.permutation(pair.order)[:LABELS_PER_PAIR]
        class_of = np.zeros(pair.source_instances.max() + 1, np.int64)
        class_of[pair.source_instances] = pair.source_layout
        full = torch.from_numpy(pair.source_instances == order[..., None, None]).float()
        masks.append(resize(full, SIDE))
        classes.append(class_of[order])
    return torch.cat(masks), torch.from_numpy(np.concatenate(classes))


def _spill(masks: Tensor, rng: np.random.Generator) -> Tensor:
    """True masks never overlap and predicted ones do: grow and shift each on its own."""
    moved = []
    for mask in masks.split(1, dim=1):
        grown = torch.lerp(mask, F.max_pool2d(mask, 3, 1, 1), float(rng.random()))
        top, left = rng.integers(3, size=2)
        moved.append(
            F.pad(grown, (1, 1, 1, 1), "replicate")[..., top : top + SIDE, left : left + SIDE]
        )
    return torch.cat(moved, dim=1)
