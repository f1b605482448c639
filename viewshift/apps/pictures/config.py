"""The `spade` params. This imports no torch."""

from typing import Literal

from pydantic import Field

from viewshift.core.training.schedule import Schedule

Method = Literal["lit", "spade", "exemplar", "controlnet"]
CONTROLNET = "lllyasviel/control_v11p_sd15_seg"
DEPTH_CONTROLNET = "lllyasviel/control_v11f1p_sd15_depth"
DIFFUSION_MODEL = "stable-diffusion-v1-5/stable-diffusion-v1-5"


class SpadeConfig(Schedule):
    """The network that paints [pictures](images.md)."""

    steps: int = Field(3000, ge=1)
    learning_rate: float = Field(1.5e-3, gt=0)
    betas: tuple[float, float] = (0.5, 0.99)
    width: int = Field(16, ge=4, le=256, multiple_of=4)
    """Channels at the finest level."""
    l1: float = Field(10.0, ge=0)
    """The weight of the pixel loss, which stands in for SPADE's VGG loss."""
    encoder: str | None = None
    """A timm network, such as `resnet18.a1_in1k`, whose features of both pictures must match."""
    source: str | None = None
    """A folder with `labels/` beside `images/`, to train on in place of the footage."""
