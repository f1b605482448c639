"""The `segment` and `depth` params, and what their `model` value asks for."""

from typing import Literal

from pydantic import Field

from viewshift.core.settings import Settings

Task = Literal["labels", "depth"]

HUB_DEFAULTS: dict[Task, str] = {
    "labels": "smp-hub/upernet-convnext-small",
    "depth": "Intel/dpt-hybrid-midas",
}
ENCODER_FOR_PHOTOS = "facebook/dinov2-small"
ENCODER_FOR_GENERATED = "resnet18"


class NetworkConfig(Settings):
    """Where the [network](pipeline.md#networks) comes from."""

    model: str = Field("auto", min_length=1)
    """`auto`, `given`, `fit:FOLDER`, a saved model's folder, or a hub name."""
    encoder: str = Field("auto", min_length=1)
    """For fitting: a timm name (pretrained if it has a tag), or a DINOv2 model, kept frozen."""
    steps: int | None = Field(None, ge=1)
    """Fitting steps; `null` picks by the encoder."""
    size: int | None = Field(None, ge=48, le=2048)
    """The short side of a fitted network's input; `null` picks by the encoder."""
    seed: int = Field(0, ge=0)
    """For fitting."""


class NetworkPlan(Settings):
    """A `NetworkConfig` with `auto` and paths resolved."""

    task: Task
    action: Literal["given", "fit", "load"]
    location: str = ""
    """The stills to fit on, or the folder or hub name to load."""
    fingerprint: str = ""
    """Of the folder's files, which DVC does not watch."""
    encoder: str = ""
    steps: int | None = None
    size: int | None = None
    seed: int = 0
