import numpy as np
import pytest
import torch
from footage import LENS, random_pose, room, shifted

from viewshift.core.geometry.warp import warp_layout
from viewshift.model.batch import Cameras
from viewshift.model.blocks.layers import layout_loss
from viewshift.model.blocks.objects import Cutouts, ObjectSet, boxes_of, crop, paste
from viewshift.model.config import ModelConfig
from viewshift.model.paper.composition import occlude
from viewshift.model.paper.context import ObjectContext
from viewshift.model.paper.order import OrderNet
from viewshift.model.paper.overlap import class_misses, object_misses
from viewshift.model.paper.plane import move, plane_homography


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_a_mask_survives_being_cropped_to_its_box_and_pasted_back():
    y, x = torch.meshgrid(torch.arange(128), torch.arange(128), indexing="ij")
    mask = ((x > 20) & (y > 50) & (x + 2 * y < 220)).float()
    box = boxes_of(mask)
    assert ((paste(crop(mask, box, 32), box, 128) > 0.5) != mask).sum() < 0.02 * mask.sum()


def test_the_sampler_passes_gradients_to_the_box():
    box = torch.tensor([0.41, 0.5, 0.2, 0.2], requires_grad=True)
    paste(torch.ones(8, 8), box, 32)[:, 16:].sum().backward()
    assert box.grad[0] > 0


def test_objects_are_ranked_by_area_and_padded():
    instances = torch.tensor([[[7, 7, 2]], [[0, 0, 0]]])
    objects = ObjectSet.from_maps(instances, instances * 10)
    assert objects.classes.tolist() == [[70, 20], [0, 0]]
    assert objects.masks.sum(dim=(2, 3)).tolist() == [[2, 1], [0, 0]]


def test_the_front_object_hides_the_other_and_a_cycle_hides_none_wholly():
    weights = occlude(torch.ones(1, 2, 1, 1), torch.tensor([[[0.5, 1], [0, 0.5]]])).flatten()
    assert weights[0] == 1 and weights[1] < 0.05
    assert (occlude(torch.ones(1, 3, 1, 1), torch.eye(3).roll(1, 1)[None]) > 0.01).all()


def test_order_is_antisymmetric():
    chances = OrderNet().in_front(torch.rand(1, 3, 32, 32), torch.tensor([[1, 8, 20]]))[0]
    assert torch.allclose(chances + chances.T, torch.ones(3, 3)) and (chances != 0.5).any()


def test_context_ignores_padding_and_order_and_heeds_the_other_objects_and_the_camera():
    context, camera = ObjectContext(ModelConfig(width=32)), torch.rand(1, 17)
    objects = (torch.tensor([[1, 8, 20]]), torch.rand(1, 3, 4), torch.rand(1, 3, 8, 8))

    def first_code(order, valid, camera=camera):
        codes = context(*(part[:, order] for part in objects), camera, torch.tensor([valid]))
        return codes[0, order.index(0)]

    both = first_code([0, 1], [True, True])
    assert torch.allclose(both, first_code([1, 0, 2], [True, True, False]), atol=1e-5)
    assert not torch.allclose(both, first_code([0, 2], [True, True]), atol=1e-3)
    assert not torch.allclose(both, first_code([0, 1], [True, True], camera + 1), atol=1e-3)


def test_the_layout_loss_adds_objects_of_one_class_and_skips_what_none_has():
    shares, classes = torch.tensor([[[0.3] * 3, [0.2] * 3, [0.5] * 3]]), torch.tensor([[20, 20, 1]])
    assert layout_loss(shares, classes, torch.tensor([[20, 99, 0]])) == pytest.approx(
        0.6931, abs=1e-3
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_plane_moves_a_cutout_as_it_moves_the_pixels(seed):
    rng, layout = np.random.default_rng(seed), room(128, 128)
    pose, zoomed = random_pose(rng, 0.06, 0.06), LENS * [1.2, 1.2, 1, 1]
    objects = ObjectSet.from_maps(*[torch.tensor(layout[None]).long()] * 2)
    cameras = Cameras(*(torch.tensor(one[None]).float() for one in (LENS, zoomed, pose)))
    with torch.autocast("cpu", torch.bfloat16):
        moved = move(Cutouts.of(objects.masks[0]), plane_homography(cameras))
    drawn = objects.classes[0][paste(moved.crops, moved.boxes, 128).argmax(dim=0)]
    warped = warp_layout(layout, np.ones((128, 128)), LENS, zoomed, pose)
    assert (drawn.numpy() == warped).mean() > 0.94


def test_an_object_that_the_plane_takes_out_of_view_has_no_mask():
    cameras = Cameras(*(torch.tensor(one[None]).float() for one in (LENS, LENS, shifted(x=3))))
    source = Cutouts(torch.tensor([[0.5, 0.5, 0.2, 0.2]]), torch.ones(1, 32, 32))
    assert not move(source, plane_homography(cameras)).crops.any()


def test_the_overlap_losses_are_one_less_the_iou():
    truth = Cutouts(torch.tensor([[0.5, 0.5, 0.2, 0.4]] * 2), torch.ones(2, 32, 32))
    boxes = torch.tensor([[0.5, 0.5, 0.2, 0.4], [0.7, 0.5, 0.2, 0.4]])
    misses = object_misses(boxes, torch.full((2, 32, 32), 20.0), truth)
    assert misses.tolist() == pytest.approx([0, 2 / 3], abs=0.01)
    labels, all_wall = torch.tensor([[1, 4, 0]]).repeat(1, 9000), torch.ones(1, 1, 27000)
    # Wall has an IoU of a half, and floor of nothing.
    assert class_misses(all_wall, torch.tensor([[1]]), labels) == pytest.approx(0.72, abs=0.01)
