"""Scenes lifted from generated views, whose truth is known, and from maps of every sort."""

import numpy as np
import pytest
import shapely
from footage import room

import viewshift
from benchmarks.room_checks import TURN, floor_unevenness, furnished_share, is_supported
from viewshift import move
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.solids import prism
from viewshift.core.labels import scores
from viewshift.core.labels.kinds import IS_SHELL
from viewshift.core.labels.vocabulary import IDS
from viewshift.inputs.examples import example
from viewshift.pipeline.scenes import furniture
from viewshift.pipeline.scenes.rendering import look
from viewshift.pipeline.scenes.world import Builder
from viewshift.scene.lifting.supports import gap_between

LENS, SIZE = np.array([0.6, 0.8, 0.5, 0.5]), (192, 256)
PLACE, CEILING = np.array([0, 0, 1.45]), 2.7
CAMERA = pinhole.camera_at(PLACE, 0.35, 0.14)
BOX = [(-2, -2), (4, -2), (4, 2.6), (-2, 2.6)]
L_SHAPE = [(-2, -2), (3, -2), (3, 0.9), (5.5, 0.9), (5.5, 3.2), (-2, 3.2)]


def built(outline, furnish=lambda b: None):
    b, area = Builder(np.random.default_rng(0)), shapely.Polygon(outline)
    for name, z in (("floor", (-0.1, 0)), ("ceiling", (CEILING, 3))):
        b.begin(name)
        b.box((-9, 9), (-9, 9), z)
    b.begin("wall")
    b.add(prism(area.buffer(0.1, join_style="mitre") - area, 0, 3))
    furnish(b)
    return b.build()


def bedroom(b):
    with b.at(3.98, 0.6, turn=np.pi / 2):
        furniture.bed(b, 1.5)
    with b.at(3.99, -0.5, turn=np.pi / 2):
        furniture.picture(b, "painting", 0.8, (1.3, 1.9))
    with b.at(3.3, 2.58, turn=np.pi):
        table = furniture.table(b, "table", 0.8, 0.5, 0.7)
        with b.on(table, 0, 0.25, 0.7):
            furniture.lamp(b, 0.5)


def lifted(world, **options):
    layout = look(world, LENS, CAMERA, *SIZE).labels
    return viewshift.lift(layout, **{"intrinsics": LENS, "furnish": False} | options)


@pytest.fixture(scope="module")
def world():
    return built(BOX, bedroom)


@pytest.fixture(scope="module")
def scene(world):
    return lifted(world)


def largest(scene, name):
    return max((one for one in scene.objects if one.name == name), key=lambda one: one.size.prod())


def test_the_camera_and_the_ceiling_are_found(scene):
    assert np.degrees(np.arccos(scene.up @ CAMERA[:3, 2])) < 1
    assert scene.camera_height == pytest.approx(PLACE[2], rel=0.15)
    assert scene.ceiling / scene.camera_height == pytest.approx(CEILING / PLACE[2], rel=0.05)
    assert scene.kind == "bedroom"


@pytest.mark.parametrize("fx", [0.45, 0.9])
def test_the_lens_is_found_if_none_is_given(world, fx):
    layout = look(world, LENS * [fx / 0.6, fx / 0.6, 1, 1], CAMERA, *SIZE).labels
    lens = viewshift.lift(layout).intrinsics
    assert lens[0] == pytest.approx(fx, rel=0.15) and lens[1] / lens[0] == pytest.approx(4 / 3)


def test_objects_have_their_place_size_heading_and_support(scene):
    bed, lamp, metre = largest(scene, "bed"), largest(scene, "lamp"), scene.camera_height / PLACE[2]
    assert bed.centre[:2] / metre == pytest.approx([2.95, 0.6], abs=0.3)
    assert bed.size[:2] / metre == pytest.approx([1.55, 2.07], abs=0.35)
    assert bed.heading == pytest.approx(180, abs=15) and bed.support == "floor"
    assert lamp.carrier == largest(scene, "table").id
    assert largest(scene, "painting").support == "wall"


@pytest.mark.parametrize("with_depth", [False, True])
def test_a_far_view_shows_the_other_side_of_things(world, with_depth):
    source = look(world, LENS, CAMERA, *SIZE)
    scene = lifted(world, depth=source.depth * 1000 if with_depth else None)
    camera = pinhole.camera_at(np.array([1.2, -1.7, 1.45]), 1.0, 0.25)
    view = scene.view(pinhole.relative_pose(CAMERA, camera, np.median(source.depth)))
    found = scores.class_iou(scores.tally(view.layout, look(world, LENS, camera, *SIZE).labels))
    assert min(found["bed"], found["floor"], found["wall"]) > 0.7


def test_a_given_depth_decides_how_far_things_are():
    depth = viewshift.lift(room(), furnish=False).view(np.eye(4)).depth
    painting = room() == IDS["painting"]
    nearer = viewshift.lift(room(), depth=np.where(painting, 0.5, 1) * depth).view(np.eye(4)).depth
    assert np.median(nearer[painting] / depth[painting]) == pytest.approx(0.5, abs=0.05)


def test_a_room_need_not_be_a_box():
    scene = lifted(built(L_SHAPE))
    outline = shapely.Polygon(scene.outline / scene.camera_height * PLACE[2])
    assert outline.is_valid and outline.contains(shapely.MultiPoint([(0, 0), (5, 2), (2.7, 0)]))
    assert not outline.intersects(shapely.MultiPoint([(3.5, 0.3), (6, 2)]))


def test_what_the_frame_cuts_is_whole(world):
    camera = pinhole.camera_at(PLACE, -0.5, 0.14)
    layout = look(world, LENS, camera, *SIZE).labels
    scene = viewshift.lift(layout, intrinsics=LENS, furnish=False)
    view = scene.view(move(yaw=-35))
    bed = view.layout == IDS["bed"]
    assert (layout[:, 0] == IDS["bed"]).any() and view.invented[bed].mean() > 0.25


def test_separate_chairs_and_a_sofa_behind_a_column_are_counted_rightly():
    def furnish(b):
        with b.at(3.95, 1.2, turn=np.pi / 2):
            furniture.couch(b, "sofa", 2.0)
        b.begin("column")
        b.box((2.2, 2.35), (0.7, 0.85), (0, CEILING))
        for y in (-0.3, -1.0):
            with b.at(3.5, y, turn=np.pi / 2):
                furniture.chair(b)

    layout = look(built(BOX, furnish), LENS, pinhole.camera_at(PLACE, 0.1, 0.14), *SIZE).labels
    objects = viewshift.lift(layout, intrinsics=LENS, furnish=False).objects
    names = [one.name for one in objects if one.size.max() > 0.4]
    assert (names.count("sofa"), names.count("chair")) == (1, 2)


@pytest.mark.parametrize("name", ["living-room", "bedroom", "kitchen"])
def test_a_furnished_room_is_closed_level_and_sound(name):
    source = example(name)
    scene = viewshift.lift(source.layout[::3, ::3], intrinsics=source.intrinsics)
    views, bare = scene.views(TURN), scene.furnished(None)
    assert views.layouts.all() and views.depth.max() * scene.unit < 25
    assert floor_unevenness(views) < 0.01 and 0.03 < furnished_share(views) < 0.6
    assert all(is_supported(scene, one) for one in scene.objects)
    assert IS_SHELL[bare.view(TURN[6]).layout].mean() > 0.95
    invented = [one for one in scene.objects if one.source == "invented"]
    assert "door" in {one.name for one in scene.objects}
    assert not {"tree", "person", "car"} & {one.name for one in invented}
    assert name != "bedroom" or "bed" not in {one.name for one in invented}
    for one in (one for one in invented if one.support == "floor"):
        assert all(gap_between(one, seen) > -0.02 for seen in bare.objects if seen.name != "rug")


def test_outdoors_has_ground_a_sky_and_a_skyline_all_around():
    source = example("street")
    scene = viewshift.lift(source.layout[::3, ::3], intrinsics=source.intrinsics)
    behind = scene.view(move(yaw=180))
    assert scene.kind == "outdoors" and scene.ceiling is None
    assert (behind.layout[0] == IDS["sky"]).any() and IS_SHELL[behind.layout[-1]].mean() > 0.5
    assert (~IS_SHELL[behind.layout]).mean() > 0.03
    assert behind.depth[behind.layout == IDS["sky"]].min() == behind.depth.max()


def filled(name, *shape):
    return np.full(shape or (60, 80), IDS[name])


def many_objects():
    layout = room(300, 400)
    for index, (y, x) in enumerate(np.ndindex(15, 20)):
        layout[20 * y + 4 : 20 * y + 16, 20 * x + 4 : 20 * x + 16] = (20, 68, 99, 23)[index % 4]
    return layout


def with_patch(layout, name, rows=slice(15, 50), columns=slice(25, 55)):
    layout[rows, columns] = IDS[name]
    return layout


ODD_MAPS = {
    **{
        name: filled(name)
        for name in ("unknown", "wall", "floor", "ceiling", "sky", "sofa", "tree")
    },
    "no floor": with_patch(filled("wall"), "painting"),
    "no walls": with_patch(
        with_patch(filled("floor"), "ceiling", slice(0, 20), slice(None)), "bed"
    ),
    "a close-up": with_patch(filled("table"), "plate"),
    "straight down": with_patch(with_patch(filled("floor"), "rug"), "table", slice(25, 40)),
    "people": with_patch(room(60, 80), "person", slice(5, 60), slice(30, 45)),
    "upside down": room()[::-1],
    "a wall outdoors": with_patch(
        with_patch(filled("sky"), "grass", slice(30, 60), slice(None)), "wall"
    ),
    "300 objects": many_objects(),
    "one pixel": filled("chair", 1, 1),
    "a strip": room(3, 200),
    "noise": np.random.default_rng(0).integers(0, 151, (200, 200)),
}


@pytest.mark.parametrize("layout", ODD_MAPS.values(), ids=ODD_MAPS)
def test_any_map_gives_a_scene(layout, tmp_path):
    scene = viewshift.lift(layout)
    views = scene.views([np.eye(4), move(yaw=150, forward=0.2), move(pitch=-90, up=3)])
    assert (views.layouts[0] == layout).all() and not views.invented[0].any()
    assert np.isfinite(views.depth).all() and (views.depth > 0).all()
    assert all(np.isfinite(one.corners()).all() and one.size.min() > 0 for one in scene.objects)
    scene.save(tmp_path / "odd.scene")
    assert len(viewshift.load_scene(tmp_path / "odd.scene").objects) == len(scene.objects)


def test_unknown_outlines_are_no_objects_but_a_broad_unknown_is():
    layout = room(192, 256)
    layout[:, 100:102] = layout[:2] = 0
    layout[120:175, 190:240] = 0
    scene = viewshift.lift(layout, furnish=False)
    assert [one.name for one in scene.objects].count("unknown") == 1
    assert (scene.view(np.eye(4)).layout == layout).all()
    assert (scene.view(move(yaw=1)).layout[:110] > 0).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_random_paintings_lenses_and_depths_give_a_scene(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(2, 140, 2)
    layout = room(height, width) if seed % 2 else np.full((height, width), rng.integers(151))
    for _ in range(rng.integers(12)):
        (top, bottom), (left, right) = (np.sort(rng.integers(0, n + 1, 2)) for n in layout.shape)
        layout[top:bottom, left:right] = rng.integers(rng.choice([30, 151]))
    lens = np.array(
        [*np.exp(rng.uniform(-1.8, 2.3)) * rng.uniform(0.7, 1.4, 2), *rng.uniform(0.3, 0.7, 2)]
    )
    depth = rng.lognormal(0, rng.random(), layout.shape) * (rng.random(layout.shape) < rng.random())
    options = {"intrinsics": lens if seed % 3 else None, "depth": None if seed % 4 else depth}
    views = viewshift.lift(layout, **options).views([np.eye(4), move(forward=0.3, yaw=100)])
    assert (views.layouts[0] == layout).all() and np.isfinite(views.depth).all()
