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

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Network(nn.Module):
    """`forward` maps normalised images to logits or inverse depth that span the whole frame."""

    mean: Sequence[float] = IMAGENET_MEAN
    std: Sequence[float] = IMAGENET_STD
    class_ids: Sequence[int] = ()
    """The ADE20K id of each output channel."""

    mixed = False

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

    @torch.inference_mode()
    def _outputs(self, frames: Sequence[np.ndarray]) -> Tensor:
        self.eval()
        size = self.input_size(*frames[0].shape[:2])
        images = self.normalise(np.stack([stretch_smooth(frame, *size) for frame in frames]))
        with mixed_precision(images.device, self.mixed):
            return self(images).float()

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

    def disparity(
        self, frames: Sequence[np.ndarray], height: int, width: int
    ) -> Float[np.ndarray, "b h w"]:
        """Inverse depth, up to a scale and a shift that differ from frame to frame."""
        outputs = self._outputs(frames)
        return F.interpolate(outputs, (height, width), mode="bilinear")[:, 0].cpu().numpy()


class HubNetwork(Network):
    """Frames are stretched to the size that the model was trained on: DPT takes nothing else."""

    class_ids: Sequence[int] = range(1, CLASS_COUNT)
    size = (512, 512)

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self.size
