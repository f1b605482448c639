"""GVSNet's semantic multiplane image (Habtegebrial et al., 2020), drawn in the target view."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.geometry.pinhole import pixel_centres
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.core.runtime.device import in_float32
from viewshift.model.base import LayoutModel, Losses
from viewshift.model.batch import Query, Target
from viewshift.model.blocks.layers import ClassEmbedding, layout_loss, resize_ids
from viewshift.model.blocks.pixels import SIDE, PixelNet, edges, ray_maps, stack_maps
from viewshift.model.config import ModelConfig

PLANES, HIDDEN_LAYERS, HIDDEN_SIZE, CLASS_SIZE = 32, 2, 8, 12
NEAREST_DISPARITY, FARTHEST_DISPARITY = 3.0, 0.03
PIXELS_PER_VIEW = 512
DISPARITY_WEIGHT = 4.0


def _front_to_back(alpha: Float[Tensor, "b planes p"]) -> Float[Tensor, "b planes p"]:
    """Each plane's share of a pixel; the last plane is opaque."""
    clear = torch.cumprod(1 - alpha[:, :-1] + 1e-6, dim=1)
    return torch.cat([alpha[:, :1], alpha[:, 1:-1] * clear[:, :-1], clear[:, -1:]], dim=1)


class GvsNet(LayoutModel):
    """Its encoder-decoder is the lifted model's own, so capacity does not decide between them."""

    disparities: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.pixels = PixelNet(CLASS_SIZE + 4, 3 * config.width // 2)
        features = self.pixels.outputs
        self.alpha = nn.Conv2d(features, PLANES, 1)
        self.assignment = nn.Conv2d(features, PLANES * (1 + HIDDEN_LAYERS), 1)
        self.hidden = nn.Conv2d(features, HIDDEN_LAYERS * HIDDEN_SIZE, 1)
        self.decode = nn.Sequential(
            nn.Linear(HIDDEN_SIZE, 32), nn.ReLU(), nn.Linear(32, CLASS_COUNT)
        )
        disparities = torch.linspace(NEAREST_DISPARITY, FARTHEST_DISPARITY, PLANES)
        self.register_buffer("disparities", disparities, persistent=False)

    def forward(self, query: Query, uv: Float[Tensor, "b p 2"]) -> tuple[Tensor, Tensor]:
        """Class shares at these target points, and the source's disparity."""
        layout = resize_ids(query.layout, SIDE)
        features, _ = self.pixels(
            stack_maps(self.classes.paint(layout), ray_maps(query.intrinsics), edges(layout))
        )
        # It starts as one soft plane at the median depth, showing the input.
        alpha = (self.alpha(features) + 4 * (0.8 - self.disparities[:, None, None])).sigmoid()
        assignment = self.assignment(features).unflatten(1, (PLANES, -1))
        per_plane = torch.cat([alpha[:, :, None], assignment], dim=2).flatten(0, 1)
        grid = 2 * self._on_planes(query, uv) - 1

        def read(maps: Tensor, at: Tensor, mode: str = "bilinear") -> Tensor:
            return F.grid_sample(maps, at, mode, "border", align_corners=False)

        planes = read(per_plane, grid.flatten(0, 1)[:, None])[:, :, 0].unflatten(
            0, (len(uv), PLANES)
        )
        favour_input = torch.eye(1 + HIDDEN_LAYERS, 1, device=uv.device) * 3
        weights = _front_to_back(planes[:, :, 0])[:, :, None] * (
            planes[:, :, 1:] + favour_input
        ).softmax(dim=2)
        hidden = read(self.hidden(features), grid).unflatten(1, (HIDDEN_LAYERS, -1))
        mixed = (hidden * weights[:, :, 1:].transpose(1, 2)[:, :, None]).sum(dim=(1, 3))
        mass = weights[:, :, 1:].sum(dim=(1, 2))[:, None] + 1e-6
        shares = mass * self.decode((mixed / mass).mT).softmax(dim=2).mT
        labels = read(query.layout[:, None].float(), grid, "nearest")[:, 0].long()
        disparity = (_front_to_back(alpha.flatten(2)) * self.disparities[:, None]).sum(dim=1)
        return shares.scatter_add(1, labels, weights[:, :, 0]), disparity

    @in_float32
    def _on_planes(self, query: Query, uv: Float[Tensor, "b p 2"]) -> Float[Tensor, "b planes p 2"]:
        """The inverse of K_t (R + t n^T / d) K_s^-1: where each target ray meets each plane."""
        source, target = query.intrinsics[:, None, None], query.target_intrinsics[:, None]
        back = torch.linalg.inv_ex(query.pose).inverse
        rays = F.pad((uv - target[..., 2:]) / target[..., :2], (0, 1), value=1) @ back[:, :3, :3].mT
        origin, disparity = back[:, None, None, :3, 3], self.disparities[:, None, None]
        slopes = (rays[..., :2] / rays[..., 2:].clamp(min=1e-3))[:, None]
        xy = origin[..., :2] * disparity + slopes * (1 - origin[..., 2:] * disparity).clamp(min=0)
        return xy * source[..., :2] + source[..., 2:]

    def _centres(self, query: Query) -> Float[Tensor, "p 2"]:
        return (
            torch.tensor(pixel_centres(*query.layout.shape[1:]), device=self.device)
            .float()
            .flatten(0, 1)
        )

    def losses(self, query: Query, target: Target) -> Losses:
        centres = self._centres(query)
        pixels = torch.randint(
            len(centres), (len(query.layout), PIXELS_PER_VIEW), device=self.device
        )
        shares, disparity = self(query, centres[pixels])
        classes = torch.arange(CLASS_COUNT, device=self.device).expand(len(shares), -1)
        entropy = layout_loss(shares, classes, target.layout.flatten(1).gather(1, pixels))
        depth = resize_ids(query.depth, SIDE).flatten(1)
        error = (disparity - 1 / depth.clamp(min=1 / NEAREST_DISPARITY)).abs() * (depth > 0)
        return Losses(
            {
                "layout": self.config.loss.layout * entropy,
                "disparity": DISPARITY_WEIGHT * error.mean(),
            }
        )

    def predict(self, query: Query) -> Tensor:
        # One view at a time: every plane is read at every pixel.
        views = query.one_by_one()
        winners = [self(view, self._centres(view)[None])[0].max(dim=1).indices for view in views]
        return torch.cat(winners).view_as(query.layout)
