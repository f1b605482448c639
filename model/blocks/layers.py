"""Small pieces that several models share."""

from functools import cache
from itertools import pairwise

import torch
from jaxtyping import Float, Int, UInt8
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.labels.vocabulary import CLASS_COUNT, IS_STUFF, UNKNOWN

SLOPE = 0.2
CAMERA_CODE_SIZE = 17
# Typical moves are about a tenth of a radian and of the median depth.
MOVE_GAIN = 5.0


def activation() -> nn.Module:
    return nn.LeakyReLU(SLOPE, inplace=True)


def mlp(*sizes: int, start_at_zero: bool = False) -> nn.Sequential:
    linears = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(sizes)]
    if start_at_zero:
        zeroed(linears[-1])
    return nn.Sequential(*[part for layer in linears for part in (layer, activation())][:-1])


def zeroed(layer: nn.Module) -> nn.Module:
    """A branch that predicts a change starts by predicting none."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), activation())


def resize(maps: Tensor, side: int) -> Tensor:
    if maps.shape[-1] == side:
        return maps
    if maps.shape[-1] % side == 0:
        return F.avg_pool2d(maps, maps.shape[-1] // side)
    if maps.shape[-1] > side:
        return F.adaptive_avg_pool2d(maps, side)
    return F.interpolate(maps, (side, side), mode="bilinear")


@cache
def _resizer(old: int, new: int, device: torch.device) -> Float[Tensor, "old new"]:
    with torch.inference_mode(False):
        rows = torch.eye(old, device=device)[None]
        return F.interpolate(rows, new, mode="linear" if new > old else "area")[0]


def rescale(maps: Float[Tensor, "*n m m"], side: int) -> Float[Tensor, "*n side side"]:
    """As `resize`, by two matrix products, which is several times faster for many small maps."""
    weights = _resizer(maps.shape[-1], side, maps.device)
    return ((maps @ weights).mT @ weights).mT


def resize_ids(ids: Tensor, side: int) -> Tensor:
    picks = ((torch.arange(side, device=ids.device) + 0.5) * ids.shape[-1] / side).long()
    return ids[..., picks, :][..., picks]


def to_signed(pictures: UInt8[Tensor, "b h w 3"]) -> Float[Tensor, "b 3 h w"]:
    """From -1 to 1, with channels last in memory."""
    return (pictures / 127.5 - 1).permute(0, 3, 1, 2)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def camera_code(
    pose: Float[Tensor, "b 4 4"], source: Float[Tensor, "b 4"], target: Float[Tensor, "b 4"]
) -> Float[Tensor, "b 17"]:
    """The 6-D rotation less identity, the translation, and both lenses."""
    turn = (pose[:, :2, :3] - torch.eye(2, 3, device=pose.device)).flatten(1)
    move = MOVE_GAIN * torch.cat([turn, pose[:, :3, 3]], dim=1)
    lenses = [torch.cat([(2 * k[:, :2]).log(), 2 * k[:, 2:] - 1], dim=1) for k in (source, target)]
    return torch.cat([move, *lenses], dim=1)


class ClassEmbedding(nn.Module):
    """A class's vector is its kind's (thing or stuff) plus its own, which starts near zero.

    So a class that training never showed behaves like any other of its kind.
    """

    kind_of: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.kind = nn.Parameter(0.5 * torch.randn(2, size))
        self.own = nn.Parameter(0.02 * torch.randn(CLASS_COUNT, size))
        self.register_buffer("kind_of", torch.tensor(IS_STUFF).long(), persistent=False)

    def table(self) -> Float[Tensor, "classes size"]:
        # The gain lets a class's own part grow within a short training run.
        return self.kind[self.kind_of] + 8 * self.own

    def forward(self, classes: Tensor) -> Tensor:
        return F.embedding(classes, self.table())

    def paint(self, layout: Int[Tensor, "b h w"]) -> Float[Tensor, "b size h w"]:
        return self(layout).permute(0, 3, 1, 2)


def layout_loss(
    shares: Float[Tensor, "b k pixels"],
    classes: Int[Tensor, "b k"],
    truth: Int[Tensor, "b pixels"],
    weights: Tensor | float = 1.0,
) -> Tensor:
    """Cross-entropy of the true class, summed over the channels that have it.

    Pixels whose class no channel has are left out: nothing here could have been right.
    """
    right = (classes[..., None] == truth[:, None]) & (truth[:, None] != UNKNOWN)
    counted = right.any(dim=1) * weights
    share = (shares * right).sum(dim=1)
    return -((share + 1e-6).log() * counted).sum() / counted.sum().clamp(min=1)
