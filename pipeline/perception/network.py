"""One interface for every segmenter and depth net, fitted here or fetched."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from jaxtyping import Float, UInt8
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.io.images import stretch_smooth
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.core.runtime.device import has_fast_bfloat16, mixed_precision
from viewshift.pipeline.perception.batching import Batcher

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CHOICES, TEMPERATURE = 3, 4.0
"""A vote names so many classes. Networks are too sure of themselves, so their odds are softened."""


class Network(nn.Module):
    """`forward` maps normalised images to logits or inverse depth that span the whole frame."""

    mean: Sequence[float] = IMAGENET_MEAN
    std: Sequence[float] = IMAGENET_STD
    class_ids: Sequence[int] = ()
    """The ADE20K id of each output channel."""

    gives_logits = True
    """Or else scores from 0 up."""

    mixed = False
    batcher: Batcher | None = None

    def for_inference(self, mixed: bool) -> Self:
        """With `mixed`, it runs in bfloat16 on hardware that is fast at that.

        It cannot be trained or saved afterwards.
        """
        self.mixed = mixed and has_fast_bfloat16(next(self.parameters()).device)
        for layer in self.modules() if self.mixed else ():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                layer.bfloat16()
        return self.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        raise NotImplementedError

    def normalise(self, frames: UInt8[np.ndarray, "b h w 3"]) -> Float[Tensor, "b 3 h w"]:
        device = next(self.parameters()).device
        mean, std = (torch.tensor(values, device=device) for values in (self.mean, self.std))
        images = torch.from_numpy(frames).to(device).float()
        return images.sub_(255 * mean).div_(255 * std).permute(0, 3, 1, 2)

    def _outputs(self, frames: Sequence[np.ndarray]) -> Sequence[Tensor] | Tensor:
        size = self.input_size(*frames[0].shape[:2])
        images = [stretch_smooth(frame, *size) for frame in frames]
        return self.batcher(images) if self.batcher else self.run(np.stack(images))

    @torch.inference_mode()
    def run(self, frames: UInt8[np.ndarray, "b h w 3"]) -> Tensor:
        """They have its input's size."""
        images = self.normalise(frames)
        with mixed_precision(images.device, self.mixed):
            return self.eval()(images).float()

    def labels(
        self, frames: Sequence[np.ndarray], height: int, width: int
    ) -> UInt8[np.ndarray, "b h w"]:
        maps = []
        for logits in self._outputs(frames):
            # Only classes that win somewhere are enlarged: a tenth of the work.
            # One at a time, so that a 4K photo needs little memory.
            best = logits.new_full((height, width), -torch.inf)
            labels = torch.zeros_like(best, dtype=torch.uint8)
            for channel in logits.max(0).indices.unique().tolist():
                enlarged = F.interpolate(logits[None, None, channel], best.shape, mode="bilinear")
                labels.masked_fill_(enlarged[0, 0] > best, self.class_ids[channel])
                best = torch.maximum(best, enlarged[0, 0])
            maps.append(labels.cpu().numpy())
        return np.stack(maps)

    def votes(
        self, frames: Sequence[np.ndarray], height: int, width: int
    ) -> list[tuple[UInt8[np.ndarray, "h w k"], Float[np.ndarray, "h w k"]]]:
        """For each frame, every pixel's likeliest classes, and their odds."""
        votes, class_ids = [], np.array(self.class_ids, np.uint8)
        for scores in self._outputs(frames):
            channels = scores.max(0).indices.unique()
            enlarged = F.interpolate(scores[None, channels], (height, width), mode="bilinear")[0]
            logits = enlarged if self.gives_logits else enlarged.clamp(min=1e-9).log()
            odds = (logits.permute(1, 2, 0).contiguous() / TEMPERATURE).softmax(dim=2)
            best, places = F.pad(odds, (0, CHOICES)).topk(CHOICES)
            chosen = F.pad(channels, (0, CHOICES))[places]
            votes.append((class_ids[chosen.cpu().numpy()], best.cpu().numpy()))
        return votes

    def disparity(
        self, frames: Sequence[np.ndarray], height: int, width: int
    ) -> Float[np.ndarray, "b h w"]:
        """Inverse depth, up to a scale and a shift that differ from frame to frame."""
        outputs = torch.stack([*self._outputs(frames)])
        return F.interpolate(outputs, (height, width), mode="bilinear")[:, 0].cpu().numpy()


class HubNetwork(Network):
    """Frames are stretched to the size that the model was trained on: DPT takes nothing else."""

    class_ids: Sequence[int] = range(1, CLASS_COUNT)
    size = (512, 512)

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self.size
