"""Train OrderNet on the shards' occlusion labels."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.core.runtime.device import best_device
from viewshift.core.runtime.progress import progress
from viewshift.core.training.stream import Share
from viewshift.model.blocks.layers import resize
from viewshift.model.config import OrderConfig
from viewshift.model.paper.order import SIDE, OrderNet
from viewshift.model.training.data import batched, spread_pairs, stream_batches
from viewshift.pipeline.pairs.shards import Pair

PAIRS_PER_STEP, LABELS_PER_PAIR, VALIDATION_PAIRS = 16, 6, 200


def _examples(pairs: list[Pair], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Masks and classes of touching objects, the front one first."""
    masks, classes = [np.zeros((0, 2, SIDE, SIDE), np.float32)], [np.zeros((0, 2), np.int64)]
    for pair in pairs:
        order = rng.permutation(pair.order)[:LABELS_PER_PAIR]
        class_of = np.zeros(pair.source_instances.max() + 1, np.int64)
        class_of[pair.source_instances] = pair.source_layout
        full = torch.from_numpy(pair.source_instances == order[..., None, None]).float()
        masks.append(resize(full, SIDE).numpy())
        classes.append(class_of[order])
    device = best_device()
    return torch.tensor(np.concatenate(masks), device=device), torch.tensor(
        np.concatenate(classes), device=device
    )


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


def train_order_net(pairs: Path, config: OrderConfig) -> tuple[OrderNet, float | None]:
    """The network, and its accuracy on the validation labels if there are any."""
    torch.manual_seed(config.seed)
    rng, network = np.random.default_rng(config.seed), OrderNet().to(best_device())
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, config.steps)
    batches = stream_batches(pairs / "train", Share(config.seed, PAIRS_PER_STEP))
    for _ in progress(range(config.steps), "order"):
        masks, classes = _examples(next(batches), rng)
        if len(masks):
            optimiser.zero_grad()
            F.softplus(-network(_spill(masks, rng), classes)).mean().backward()
            optimiser.step()
            schedule.step()
    right: list[bool] = []
    with torch.no_grad():
        for batch in batched(spread_pairs(pairs / "val", VALIDATION_PAIRS), PAIRS_PER_STEP):
            masks, classes = _examples(batch, rng)
            right += (network(masks, classes) > 0).tolist() if len(masks) else []
    return network, float(np.mean(right)) if right else None
