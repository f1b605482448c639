"""Training SPADE on frames and their labels."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.spade import Spade
from viewshift.core.io import png
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Share, spread_rows, stream_rows
from viewshift.model.blocks.layers import SLOPE, ClassEmbedding, device_of, to_signed
from viewshift.pipeline.perception.fetching import loading_from_hub
from viewshift.pipeline.perception.network import IMAGENET_MEAN, IMAGENET_STD

MATCHING_WEIGHT, KL_WEIGHT, ADVERSARIAL_WEIGHT = 2.0, 0.02, 0.2
FEATURES_WEIGHT = 3.0
GAIN_SPREAD, TINT_SPREAD = 0.15, 0.04
VALIDATION_FRAMES = 64

Batch = tuple[np.ndarray, np.ndarray]


class PatchCritic(nn.Module):
    """Says, patch by patch, whether a picture is real and goes with its layout."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classes = ClassEmbedding(5)
        sizes = pairwise([8, width, 2 * width, 4 * width])
        self.layers = nn.ModuleList(spectral_norm(nn.Conv2d(*pair, 4, 2, 1)) for pair in sizes)
        self.verdict = nn.Conv2d(4 * width, 1, 3, padding=1)

    def forward(self, images: Tensor, layout: Tensor) -> tuple[Tensor, list[Tensor]]:
        features = [torch.cat([images, self.classes.paint(layout)], dim=1)]
        for layer in self.layers:
            features.append(F.leaky_relu(layer(features[-1]), SLOPE))
        return self.verdict(features[-1]).float(), features[1:]


class FeatureLoss(nn.Module):
    """SPADE's VGG loss, on any frozen encoder. Its name without a dot gives random weights."""

    def __init__(self, name: str) -> None:
        super().__init__()
        with loading_from_hub(name, "set spade.encoder to null"):
            self.encoder = timm.create_model(
                name, pretrained="." in name, features_only=True, out_indices=(0, 1, 2, 3)
            )
        self.eval().requires_grad_(False)

    def forward(self, fake: Tensor, real: Tensor) -> Tensor:
        mean, std = (real.new_tensor(one)[:, None, None] for one in (IMAGENET_MEAN, IMAGENET_STD))
        ours, theirs = (self.encoder((one / 2 + 0.5 - mean) / std) for one in (fake, real))
        gaps = [F.l1_loss(a, b) / b.float().abs().mean() for a, b in zip(ours, theirs, strict=True)]
        return torch.stack(gaps).sum()


class SpadeLesson(Lesson[Batch]):
    model: Spade
    adversary: PatchCritic

    def __init__(self, config: SpadeConfig, side: int, frames: Path) -> None:
        torch.manual_seed(config.seed)
        self.model, self.adversary = Spade(config.width, side), PatchCritic(config.width)
        self.config, self.frames = config, frames
        self.features = FeatureLoss(config.encoder) if config.encoder else None

    def batches(self, share: Share) -> Iterator[Batch]:
        """Each picture gets its own light, which only the style code can explain."""
        for rows, rng in stream_rows(self.frames / "train", share):
            images, layouts = [], []
            for row in rows:
                light = rng.lognormal(0, GAIN_SPREAD) * rng.lognormal(0, TINT_SPREAD, 3)
                image, way = png.decode_picture(row["image"]) * light, rng.choice([-1, 1])
                images.append(image[:, ::way].clip(0, 255).astype(np.uint8))
                layouts.append(png.decode(row["labels"])[:, ::way])
            yield np.stack(images), np.stack(layouts)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        images, layout = (torch.from_numpy(one).to(device_of(self.model)) for one in batch)
        real, layout = to_signed(images), layout.long()
        mean, log_variance = self.model.encode(real)
        fake = self.model(layout, mean + torch.randn_like(mean) * (log_variance / 2).exp())
        self.judged = torch.cat([real, fake.detach()]), layout.repeat(2, 1, 1)
        (verdicts, ours), (_, theirs) = self.adversary(fake, layout), self.adversary(real, layout)
        matching = torch.stack([F.l1_loss(a, b) for a, b in zip(ours, theirs, strict=True)])
        terms = {
            "pixels": self.config.l1 * F.l1_loss(fake, real),
            "matching": MATCHING_WEIGHT * matching.sum(),
            "adversarial": ADVERSARIAL_WEIGHT * F.relu(1 - verdicts).mean(),
            "kl": KL_WEIGHT * (mean**2 + log_variance.exp() - log_variance - 1).sum(1).mean() / 2,
        }
        if self.features:
            terms["features"] = FEATURES_WEIGHT * self.features.to(real.device)(fake, real)
        return terms

    def adversary_losses(self) -> dict[str, Tensor]:
        real, fake = self.adversary(*self.judged)[0].chunk(2)
        return {"critic": F.relu(1 - real).mean() + F.relu(1 + fake).mean()}

    def validate(self) -> dict[str, float]:
        errors = []
        for row in spread_rows(self.frames / "val", VALIDATION_FRAMES):
            real = png.decode_picture(row["image"])
            fake = self.model.picture(png.decode(row["labels"]), self.model.style_of(real))
            errors.append(np.mean((fake - real.astype(float)) ** 2))
        return {"psnr": float(10 * np.log10(255**2 / np.mean(errors)))} if errors else {}

    def save(self, path: Path, step: int) -> None:
        self.model.save(path)
