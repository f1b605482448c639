"""The judge of realism: a discriminator for FID and a density for NLL.

Both are fitted once, on training layouts, apart from every contestant.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.core.io.images import stretch_nearest
from viewshift.core.io.weights import must_fit, read_weights, save_weights
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.stream import Share
from viewshift.model.blocks.discriminator import Discriminator
from viewshift.model.blocks.layers import device_of
from viewshift.model.config import JudgeConfig
from viewshift.model.evaluation.density import ObjectDensity, extract_objects
from viewshift.model.training.data import require_pairs, spread_pairs, stream_pairs
from viewshift.model.training.roughen import ragged, smooth_noise

BATCH, DENSITY_LAYOUTS = 16, 1500


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.discriminator, self.density = Discriminator(), ObjectDensity()

    @classmethod
    def load(cls, path: Path) -> "Judge":
        judge = cls()
        with must_fit(path, "this release's judge"):
            judge.load_state_dict(read_weights(path)[0])
        return judge.eval()

    @torch.inference_mode()
    def features(self, layouts: list[np.ndarray]) -> np.ndarray:
        return self.discriminator.features(torch.from_numpy(np.stack(layouts)).long()).numpy()

    def nats(self, layout: np.ndarray) -> np.ndarray:
        """The negative log-likelihood of each of the layout's objects."""
        return self.density.nats(*extract_objects(layout)).numpy()


def shuffle_classes(layout: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    present, renamed = np.unique(layout), np.zeros(CLASS_COUNT, np.uint8)
    renamed[present] = rng.permutation(present)
    return renamed[layout]


def spoil(layout: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One of the ways in which a generated layout goes wrong."""
    side = len(layout)
    match rng.integers(5):
        case 0:
            return shuffle_classes(layout, rng)
        case 1:
            return ragged(rng, rng.uniform(0.02, 0.06) * side, layout)[0]
        case 2:
            return stretch_nearest(stretch_nearest(layout, 16, 16), side, side)
        case 3:
            return np.where(smooth_noise(rng, 12, side) > 1, np.rot90(layout), layout)
    columns = np.arange(side).clip(*np.sort(rng.integers(side // 8, side - side // 8, 2)))
    return layout[:, columns]


class JudgeLesson(Lesson[Tensor]):
    """The discriminator learns real against spoilt layouts. The density needs no gradients."""

    model: Discriminator
    mixed_on_cpu = False

    def __init__(self, config: JudgeConfig, pairs: Path) -> None:
        require_pairs(pairs)
        torch.manual_seed(config.seed)
        self.judge, self.pairs = Judge(), pairs
        self.model = self.judge.discriminator
        self.schedule = Schedule(
            **config.model_dump(), batch=BATCH, learning_rate=2e-3, decay=False
        )
        objects = [
            extract_objects(pair.target_layout) for pair in spread_pairs(pairs, DENSITY_LAYOUTS)
        ]
        self.judge.density.fit(*(torch.cat(column) for column in zip(*objects, strict=True)))

    def batches(self, share: Share) -> Iterator[Tensor]:
        for pairs, rng in stream_pairs(self.pairs, share):
            real = [pair.target_layout for pair in pairs]
            yield torch.from_numpy(np.array([real, [spoil(layout, rng) for layout in real]]))

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        return {"judge": self.model.loss(*batch.to(device_of(self.model)).long())}

    def save(self, path: Path, step: int) -> None:
        save_weights(self.judge, path)
