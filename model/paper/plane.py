"""Where objects would go if the scene were one plane at the median depth. Not in the paper."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.runtime.device import in_float32
from viewshift.model.batch import Cameras
from viewshift.model.blocks.layers import mlp, zeroed
from viewshift.model.blocks.objects import Cutouts, at_the_frame, box_between, boxes_of, edges_of

BEYOND = 0.7
"""How far past the frame an object that it cuts is taken to go on, in frame widths."""
NEAREST, SOLID, NUDGE = 0.02, 0.3, 0.2

Homography = Float[Tensor, "*n 3 3"]


def _affine(scale: Float[Tensor, "*n 2"], shift: Float[Tensor, "*n 2"]) -> Homography:
    square = F.pad(scale, (0, 1), value=1).diag_embed()
    return square + F.pad(shift[..., None], (2, 0, 0, 1))


def _from_box(boxes: Float[Tensor, "*n 4"]) -> Homography:
    """From -1 to 1 across the box, to the frame's coordinates."""
    return _affine(boxes[..., 2:].flip(-1).clamp(min=1e-3) / 2, boxes[..., :2])


def _inverse(matrix: Homography) -> Homography:
    return torch.linalg.inv_ex(matrix).inverse


def _apply(matrix: Homography, points: Float[Tensor, "*n 3 p"]) -> Float[Tensor, "*n 2 p"]:
    moved = matrix @ points
    return moved[..., :2, :] / moved[..., 2:, :].clamp(min=NEAREST)


@in_float32
def plane_homography(cameras: Cameras, disparity: float = 1.0) -> Float[Tensor, "b 3 3"]:
    """K_t (R + t n^T / d) K_s^-1, for a plane that faces the source."""
    source, target = (_affine(*k.chunk(2, 1)) for k in (cameras.source, cameras.target))
    move = cameras.pose[:, :3, :3] + F.pad(disparity * cameras.pose[:, :3, 3:], (2, 0))
    return target @ move @ _inverse(source)


@in_float32
def moved_edges(edges: Float[Tensor, "n 4"], homography: Homography) -> Float[Tensor, "n 4"]:
    """Around the moved box, within the frame."""
    x, y = edges[..., [0, 2, 0, 2]], edges[..., [1, 1, 3, 3]]
    corners = _apply(homography, torch.stack([x, y, torch.ones_like(x)], dim=-2))
    return torch.cat([corners.amin(dim=-1), corners.amax(dim=-1)], dim=-1).clamp(0, 1)


@in_float32
@torch.no_grad()
def move(objects: Cutouts, homography: Homography) -> Cutouts:
    """Boxes and masks in the new view. An object that leaves it has an empty mask."""
    side, edges = objects.crops.shape[-1], edges_of(objects.boxes)
    outward = at_the_frame(edges) * (2 * edges - 1).sign()
    # In the box's own coordinates. A side that the frame cuts has no end.
    reach = 1 + 1e3 * outward.abs()[..., None]
    back = _inverse(homography @ _from_box(objects.boxes))
    centres = (torch.arange(side, device=edges.device) + 0.5) * 2 / side - 1
    grid = torch.stack([centres.repeat(side), centres.repeat_interleave(side)])
    grid = F.pad(grid, (0, 0, 0, 1), value=1)

    def masks_in(boxes: Tensor) -> Tensor:
        at = _apply(back @ _from_box(boxes), grid)
        # Floats, as comparisons are slow on a CPU.
        inside = (100 * torch.minimum(at + reach[:, :2], reach[:, 2:] - at).amin(dim=1)).clamp(0, 1)
        crops, points = objects.crops[:, None], at.mT[:, None]
        read = F.grid_sample(crops, points, padding_mode="border", align_corners=False)
        return (read[:, 0, 0] * inside).view_as(objects.crops)

    loose = moved_edges(edges + BEYOND * outward, homography)
    low, high = loose.chunk(2, dim=-1)
    within = edges_of(boxes_of((masks_in(box_between(loose)) > SOLID).float()))
    stays = (within[..., 2:3] > 0) & ((high - low).amin(dim=-1, keepdim=True) > 0)
    tight = low.repeat(1, 2) + within * (high - low).repeat(1, 2)
    boxes = box_between(torch.where(stays, tight, loose))
    return Cutouts(boxes, masks_in(boxes) * stays[..., None])


class PlaneStart(nn.Module):
    """Moves each object by the plane, and then along its parallax, as far as its code says."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.describe = mlp(17, width, width)
        self.nearness = zeroed(nn.Linear(width, 4))

    def forward(
        self,
        codes: Float[Tensor, "n width"],
        source: Cutouts,
        cameras: Cameras,
        views: Int[Tensor, " n"],
    ) -> tuple[Float[Tensor, "n width"], Cutouts]:
        plane, nearer = (plane_homography(cameras, d)[views] for d in (1, 1 + NUDGE))
        own = edges_of(source.boxes)
        moved, seen = move(source, plane), moved_edges(own, plane)
        edges = edges_of(moved.boxes)
        parallax = (moved_edges(own, nearer) - seen) / NUDGE
        share = moved.crops.mean(dim=(1, 2))[..., None]
        facts = [6 * (edges - 0.5), at_the_frame(edges), 10 * (edges - seen), 10 * parallax, share]
        codes = codes + self.describe(torch.cat(facts, dim=-1))
        shift = parallax * ~at_the_frame(edges) * self.nearness(codes)
        return codes, Cutouts(box_between(edges + shift), moved.crops)
