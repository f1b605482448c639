import numpy as np
import pytest
import shapely
from footage import LENS, random_pose, shifted
from skimage.measure import label

from viewshift.core.geometry import pinhole, raster, solids
from viewshift.core.geometry.cells import Cells
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.io import png
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels import scores
from viewshift.core.labels.regions import Regions, describe_objects, split_objects
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.lifting.relief import relief_meshes


@pytest.mark.parametrize("seed", range(20))
def test_points_return_to_their_pixels_after_any_move_and_its_inverse(seed):
    rng = np.random.default_rng(seed)
    lens, pose = rng.uniform(0.3, 0.9, 4), random_pose(rng)
    depth = rng.uniform(0.2, 9, rng.integers(1, 9, 2))
    there = pinhole.transform(pinhole.unproject(depth, lens), pose)
    back = pinhole.project(pinhole.transform(there, pinhole.invert(pose)), lens)
    assert back[..., :2] == pytest.approx(pinhole.pixel_centres(*depth.shape))
    assert back[..., 2] == pytest.approx(depth)


@pytest.mark.parametrize("seed", range(10))
def test_a_relative_pose_ignores_the_worlds_origin_and_unit(seed):
    rng = np.random.default_rng(seed)
    a, b, origin = (random_pose(rng) for _ in range(3))
    moved = [pose @ origin for pose in (a, b)]
    for pose in moved:
        pose[:3, 3] *= 7
    assert pinhole.relative_pose(*moved, unit=14) == pytest.approx(pinhole.relative_pose(a, b, 2))


def test_points_behind_the_camera_are_never_in_frame():
    assert not pinhole.in_frame(pinhole.project(np.array([[0, 0, -1.0], [0, 0, 0]]), LENS)).any()


def test_the_nearer_surface_wins_a_warp():
    layout, depth = np.full((128, 128), 1), np.full((128, 128), 100.0)
    layout[:, 60:70], depth[:, 60:70] = 2, 2
    warped = warp_layout(layout, depth, LENS, LENS, shifted(x=-0.5))
    assert (warped[:, 44:54] == 2).all() and (warped == 2).sum() == 1280


@pytest.mark.parametrize("seed", range(10))
def test_the_rasteriser_agrees_with_ray_casting_also_through_the_near_plane(seed):
    rng = np.random.default_rng(seed)
    corners, canvas = rng.normal([0, 0, 1], 2, (6, 3, 3)), raster.Canvas.empty(24, 32)
    raster.draw(canvas, LENS, corners.reshape(-1, 3), np.arange(18).reshape(6, 3), np.arange(6))
    rays = pinhole.rays(pinhole.pixel_centres(24, 32), LENS)
    expected = np.full((24, 32), np.inf)
    for triangle in corners:
        weights = rays @ np.linalg.inv(triangle)
        expected = np.where(
            (weights > 0).all(2), np.minimum(expected, 1 / weights.sum(2)), expected
        )
    assert np.isfinite(expected).any()
    assert canvas.depth == pytest.approx(expected, rel=1e-4)


def test_stretching_takes_the_pixel_under_each_centre():
    assert stretch_nearest(np.arange(9)[None], 1, 3).tolist() == [[1, 4, 7]]


def test_stuff_is_one_object_and_each_thing_its_own():
    layout = np.array([[IDS[n] for n in ("wall", "chair", "wall", "chair", "unknown")]], np.uint8)
    instances = split_objects(layout)
    assert instances.tolist() == [[1, 2, 1, 3, 0]]
    _, classes, boxes = describe_objects(instances, layout)
    assert classes.tolist() == [IDS["wall"], IDS["chair"], IDS["chair"]]
    assert boxes[1] == pytest.approx([0.3, 0.5, 1, 0.2])


def test_stored_depth_neither_overflows_nor_turns_missing():
    stored = png.decode(png.encode_depth(np.array([[0, 1e-6, 1, 1e6]])))
    assert stored.tolist() == [[0, 1, 1000, 65535]]


def test_true_unknowns_are_ignored_and_predicted_ones_are_wrong():
    total = scores.tally(np.array([1, 0, 2, 9, 3]), np.array([1, 1, 2, 0, 2]))
    assert scores.label_scores(total) == {"miou": 0.5, "accuracy": 0.5}


@pytest.mark.parametrize("seed", range(5))
def test_regions_are_scikit_images_components(seed):
    rng = np.random.default_rng(seed)
    for shape in [(1, 1), (1, 9), (9, 1), *rng.integers(2, 40, (20, 2))]:
        layout = rng.integers(rng.integers(1, 5), size=shape).repeat(rng.integers(1, 3), axis=1)
        regions, theirs = Regions.of(layout), label(layout, background=-1, connectivity=2) - 1
        assert (regions.painted(np.arange(len(regions.classes))) == theirs).all()
        assert (regions.painted(regions.classes) == layout).all()
        assert (regions.areas() == np.bincount(theirs.ravel())).all()


@pytest.mark.parametrize("seed", range(5))
def test_each_objects_box_and_class_are_its_masks(seed):
    instances = np.random.default_rng(seed).integers(0, 40, (5, 9)) * 3
    ids, classes, boxes = describe_objects(instances, instances // 3)
    assert ids.tolist() == sorted({*instances.ravel()} - {0}) and (classes == ids // 3).all()
    for one, box in zip(ids, boxes, strict=True):
        where = np.argwhere(instances == one)
        low, high = where.min(axis=0) / (5, 9), (where.max(axis=0) + 1) / (5, 9)
        assert box == pytest.approx([*((low + high) / 2)[::-1], *(high - low)])


def volume(mesh):
    """Above 0 only if the faces enclose it and look outward."""
    return np.linalg.det(mesh.vertices[mesh.faces] + 7).sum() / 6


@pytest.mark.parametrize("seed", range(10))
def test_a_prism_is_closed_over_any_area(seed):
    rng = np.random.default_rng(seed)
    discs = shapely.buffer(shapely.points(rng.normal(size=(6, 2))), 0.7, quad_segs=2)
    area = shapely.union_all(discs[1:]) - discs[0].buffer(-0.4)
    mesh = solids.prism(area, 1, 3)
    assert volume(mesh) == pytest.approx(2 * area.area)
    x, y = area.representative_point().coords[0]
    assert {*mesh.heights_at(x, y).round(6)} == {1, 3} and not len(mesh.heights_at(9, 9))


@pytest.mark.parametrize("seed", range(10))
def test_cells_count_every_pixel_and_their_relief_is_closed(seed):
    rng = np.random.default_rng(seed)
    ids = rng.integers(1, 4, (5, 7)).repeat(5, axis=0).repeat(4, axis=1)[:24, :24]
    values = np.where(ids == 2, np.nan, ids)
    cells = Cells.of(ids, (8, 6), values)
    assert (np.bincount(cells.ids, cells.pixels) == np.bincount(ids.ravel())).all()
    assert np.array_equal(cells.means, np.where(cells.ids == 2, np.nan, cells.ids), equal_nan=True)
    flat = np.ones(len(cells.ids))
    for one, mesh in relief_meshes(cells, flat, 2 * flat, LENS, random_pose(rng)).items():
        frustum = 7 / 3 / LENS[:2].prod() / 48
        assert volume(mesh) == pytest.approx(frustum * (cells.ids == one).sum())


def test_a_stencil_cuts_only_what_would_have_hidden_something():
    wall, canvas = np.array([[-9, -9, 2], [9, -9, 2], [0, 30, 2.0]]), raster.Canvas.empty(4, 6)
    ids, depth = np.array([[1, 2, 2]]), np.array([[5, 5, 1.0]])
    frames = np.tile(pinhole.lens_matrix(LENS), (3, 1, 1))
    stencil = raster.Stencil(ids, depth, frames, np.zeros(3))
    raster.draw(canvas, LENS, wall, np.array([[0, 1, 2]]), np.ones(1), stencil)
    assert (canvas.ids == [1, 1, -1, -1, 1, 1]).all()
