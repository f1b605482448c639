"""Fit a segmenter or a depth net on stills."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from viewshift.core.errors import InputError
from viewshift.core.io.images import read_frame, stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import CLASS_COUNT, UNKNOWN
from viewshift.core.runtime.device import best_device, mixed_precision
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.perception import losses
from viewshift.pipeline.perception.config import NetworkPlan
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


def fit(plan: NetworkPlan, stills: list[Still]) -> FittedNetwork:
    kind = "dino" if is_dino(plan.encoder) else "pretrained" if "." in plan.encoder else "random"
    recipe = RECIPES[plan.task, kind]
    torch.manual_seed(plan.seed)
    side = TRUTH_SIDE[plan.task]
    truths = np.stack(
        [stretch_nearest(s.read_truth(plan.task), side, side) for s in progress(stills, "reading")]
    )
    if not truths.any():
        raise InputError(f"every map in {stills[0].truth.parent} is empty (all 0)")
    class_ids = _classes_in(truths) if plan.task == "labels" else []
    description = Description(
        task=plan.task, encoder=plan.encoder, size=plan.size or recipe.size, class_ids=class_ids
    )
    try:
        network = FittedNetwork(description, fetch_encoder=True).to(best_device())
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot build the encoder {plan.encoder}: {error}") from error
    with tempfile.TemporaryDirectory() as scratch:
        inputs = _frozen_features(network, stills, recipe.mirror, Path(scratch) / "features")
        fit_head(network, inputs, truths, recipe, plan.steps or recipe.steps)
    return network.eval()


def _classes_in(labels: np.ndarray) -> list[int]:
    counts = sum(np.bincount(one.ravel(), minlength=CLASS_COUNT) for one in labels)
    return [int(class_id) for class_id in np.flatnonzero(counts) if class_id != UNKNOWN]


@torch.no_grad()
def _frozen_features(
    network: FittedNetwork, stills: list[Still], mirror: bool, path: Path
) -> np.ndarray:
    """What the head sees of each still and of its mirror image; on disk, as it can be large."""
    network.eval()
    size = network.input_size(*read_frame(stills[0].image).shape[:2])

    def features(still: Still) -> np.ndarray:
        frame = stretch_smooth(read_frame(still.image), *size)
        frames = np.stack([frame, frame[:, ::-1]] if mirror else [frame])
        with mixed_precision(best_device()):
            frozen = network.frozen(network.normalise(frames))
        return frozen.permute(0, 2, 3, 1).float().cpu().numpy()

    store = np.memmap(path, np.float16, "w+", shape=(len(stills), *features(stills[0]).shape))
    for index, still in enumerate(progress(stills, "features")):
        store[index] = features(still)
    return store


def fit_head(
    network: FittedNetwork, inputs: np.ndarray, truths: np.ndarray, recipe: Recipe, steps: int
) -> None:
    device = best_device()
    head = network.head.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, steps + 20, pct_start=0.1, anneal_strategy="linear"
    )
    channel_of = np.full(CLASS_COUNT, losses.IGNORED)
    channel_of[list(network.class_ids)] = np.arange(len(network.class_ids))
    epochs = steps * BATCH // len(truths) + 1
    order = torch.cat([torch.randperm(len(truths)) for _ in range(epochs)]).numpy()
    for step in progress(range(steps), "fitting"):
        chosen = order[step * BATCH : (step + 1) * BATCH]
        mirrored = torch.randint(inputs.shape[1], (BATCH,)).numpy()
        batch = torch.from_numpy(inputs[chosen, mirrored]).to(device).float().permute(0, 3, 1, 2)
        truth = np.where(mirrored[:, None, None], truths[chosen, :, ::-1], truths[chosen])
        with mixed_precision(device):
            outputs = head(batch).float()
        if network.description.task == "labels":
            channels = torch.from_numpy(channel_of[truth]).to(device)
            loss = losses.segmentation_loss(outputs, channels, recipe.dice_weight)
        else:
            depth = torch.from_numpy(truth).to(device)
            loss = losses.scale_and_shift_invariant_loss(outputs, depth)
        if not loss.isfinite():
            raise InputError(f"fitting stopped at step {step}: the loss is not finite")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
