"""Fit a segmenter or a depth net on stills."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.io.images import read_frame, stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.core.runtime.device import best_device, mixed_precision
from viewshift.core.runtime.progress import progress
from viewshift.core.runtime.resuming import kept_array
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.stream import Share
from viewshift.pipeline.perception import losses
from viewshift.pipeline.perception.config import NetworkPlan
from viewshift.pipeline.perception.fetching import loading_from_hub
from viewshift.pipeline.perception.fitted import Description, FittedNetwork, is_dino
from viewshift.pipeline.perception.stills import Still

BATCH = 8
TRUTH_SIDE = {"labels": 192, "depth": 64}


@dataclass(frozen=True)
class Recipe:
    size: int
    steps: int
    learning_rate: float
    weight_decay: float
    dice_weight: float = 0.0
    mirror: bool = True


RECIPES = {
    ("labels", "dino"): Recipe(252, 1400, 3e-3, 0.05, dice_weight=1.0),
    ("depth", "dino"): Recipe(210, 1000, 3e-3, 0.05, mirror=False),
    ("labels", "pretrained"): Recipe(240, 4000, 3e-4, 0.01, dice_weight=1.0),
    ("depth", "pretrained"): Recipe(240, 4000, 3e-4, 0.01),
    ("labels", "random"): Recipe(96, 1100, 6e-3, 0.01, dice_weight=0.5),
    ("depth", "random"): Recipe(64, 700, 3e-3, 0.01),
}


class HeadLesson(Lesson[tuple[Tensor, Tensor]]):
    """Only the head is trained, on features that are computed once and kept in `scratch`."""

    def __init__(self, plan: NetworkPlan, stills: list[Still], scratch: Path, mixed: bool) -> None:
        kind = (
            "dino" if is_dino(plan.encoder) else "pretrained" if "." in plan.encoder else "random"
        )
        self.recipe = recipe = RECIPES[plan.task, kind]
        self.task, self.scratch, self.weight_decay = plan.task, scratch, recipe.weight_decay
        self.schedule = Schedule(
            steps=plan.steps or recipe.steps,
            batch=BATCH,
            learning_rate=recipe.learning_rate,
            seed=plan.seed,
        )
        self.truths = _read_truths(plan, stills)
        class_ids = _classes_in(self.truths) if plan.task == "labels" else []
        self.channel_of = np.full(CLASS_COUNT, losses.IGNORED)
        self.channel_of[class_ids] = np.arange(len(class_ids))
        description = Description(
            task=plan.task, encoder=plan.encoder, size=plan.size or recipe.size, class_ids=class_ids
        )
        torch.manual_seed(plan.seed)
        with loading_from_hub(plan.encoder, "set the encoder to resnet18, which needs no download"):
            self.network = FittedNetwork(description, fetch_encoder=True).to(best_device()).eval()
        self.model = self.network.head.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        size = self.network.input_size(*read_frame(stills[0].image).shape[:2])
        for number, still in enumerate(progress(stills, "features")):
            kept_array(scratch / f"{number}.npy", partial(self._features, still, size, mixed))

    @torch.no_grad()
    def _features(self, still: Still, size: tuple[int, int], mixed: bool) -> np.ndarray:
        """What the head sees of the still, and of its mirror image."""
        frame = stretch_smooth(read_frame(still.image), *size)
        frames = np.stack([frame, frame[:, ::-1]] if self.recipe.mirror else [frame])
        with mixed_precision(best_device(), mixed):
            frozen = self.network.frozen(self.network.normalise(frames))
        return frozen.permute(0, 2, 3, 1).half().contiguous().cpu().numpy()

    def batches(self, share: Share) -> Iterator[tuple[Tensor, Tensor]]:
        count = len(self.truths)
        order = lru_cache(1)(
            lambda epoch: np.random.default_rng([share.seed, epoch]).permutation(count)
        )
        for step, rng in share.steps():
            inputs, truths = [], []
            for position in range(step * share.size, (step + 1) * share.size):
                number = order(position // count)[position % count]
                features = np.load(self.scratch / f"{number}.npy", mmap_mode="r")
                inputs.append(features[mirrored := rng.integers(len(features))])
                truths.append(self.truths[number, :, :: -1 if mirrored else 1])
            truth = self.channel_of[np.stack(truths)] if self.task == "labels" else np.stack(truths)
            yield torch.from_numpy(np.stack(inputs)), torch.from_numpy(truth)

    def losses(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        inputs, truth = (part.to(next(self.model.parameters()).device) for part in batch)
        outputs = self.model(inputs.float().permute(0, 3, 1, 2)).float()
        if self.task == "labels":
            return {"labels": losses.segmentation_loss(outputs, truth, self.recipe.dice_weight)}
        return {"depth": losses.scale_and_shift_invariant_loss(outputs, truth)}


def _read_truths(plan: NetworkPlan, stills: list[Still]) -> np.ndarray:
    side = TRUTH_SIDE[plan.task]
    truths = np.stack(
        [stretch_nearest(s.read_truth(plan.task), side, side) for s in progress(stills, "reading")]
    )
    if not truths.any():
        raise InputError(f"every map in {stills[0].truth.parent} is empty (all 0)")
    return truths


def _classes_in(labels: np.ndarray) -> list[int]:
    counts = sum(np.bincount(one.ravel(), minlength=CLASS_COUNT) for one in labels)
    return [int(class_id) for class_id in np.flatnonzero(counts) if class_id != UNKNOWN]
