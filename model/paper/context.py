"""Initial object codes, and the object context transformation (the paper's section 3.2)."""

import torch
from einops import rearrange
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.runtime.device import in_float32
from viewshift.model.blocks.layers import CAMERA_CODE_SIZE, ClassEmbedding, mlp, rescale
from viewshift.model.blocks.objects import at_the_frame, edges_of
from viewshift.model.config import ModelConfig

CLASS_SIZE, SHAPE_SIDE = 32, 8
# With so few objects, bfloat16 is ten times slower at this on a CPU, and saves nothing on a GPU.
_attend = in_float32(F.scaled_dot_product_attention)


class ObjectEncoder(nn.Module):
    """An MLP for each object, one for the camera, and a third that joins them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.object = mlp(CLASS_SIZE + 12 + SHAPE_SIDE**2, width, width)
        self.camera = mlp(CAMERA_CODE_SIZE, width, width)
        self.join = mlp(2 * width, 2 * width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))

    def forward(
        self,
        classes: Int[Tensor, "b n"],
        boxes: Float[Tensor, "b n 4"],
        crops: Float[Tensor, "b n m m"],
        camera: Float[Tensor, "b 17"],
    ) -> tuple[Float[Tensor, "b n width"], Float[Tensor, "b n width"]]:
        """The objects' codes, and the camera's beside each."""
        edges = edges_of(boxes)
        shape = rescale(crops, SHAPE_SIDE).flatten(2) - 0.5
        described = [
            self.classes(classes),
            6 * (boxes - 0.5),
            6 * (edges - 0.5),
            at_the_frame(edges).float(),
            shape,
        ]
        objects = self.norms[0](self.object(torch.cat(described, dim=-1)))
        view = self.norms[1](self.camera(camera))[:, None].expand_as(objects)
        return self.join(torch.cat([objects, view], dim=-1)), view


class ViewAwareAttention(nn.Module):
    """Equations 2 and 3: only the queries see the camera."""

    def __init__(self, width: int, heads: int, with_camera: bool) -> None:
        super().__init__()
        self.heads, self.with_camera = heads, with_camera
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(2 * width if with_camera else width, width)
        self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(3))
        self.project = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, codes: Tensor, view: Tensor, valid: Bool[Tensor, "b n"]) -> Tensor:
        normed = self.norm(codes)
        asking = torch.cat([normed, view], dim=-1) if self.with_camera else normed
        query, key, value = (
            rearrange(part, "b n (heads d) -> b heads n d", heads=self.heads)
            for part in (self.query(asking), self.key(normed), self.value(normed))
        )
        # Padding attends to itself, so that a view with no objects divides by nothing.
        allowed = valid[:, None, None] | torch.eye(
            valid.shape[1], dtype=torch.bool, device=valid.device
        )
        gathered = _attend(query, key, value, allowed)
        codes = codes + self.output(rearrange(gathered, "b heads n d -> b n (heads d)"))
        return codes + self.project(codes)


class ObjectContext(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = ObjectEncoder(config.width)
        self.blocks = nn.ModuleList(
            ViewAwareAttention(config.width, config.heads, config.camera_in_attention)
            for _ in range(config.blocks)
        )
        self.norm = nn.LayerNorm(config.width)

    def forward(
        self, classes: Tensor, boxes: Tensor, crops: Tensor, camera: Tensor, valid: Tensor
    ) -> Float[Tensor, "b n width"]:
        codes, view = self.encoder(classes, boxes, crops, camera)
        for block in self.blocks:
            codes = block(codes, view, valid)
        return self.norm(codes)
