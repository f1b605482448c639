import numpy as np
import pytest
import shapely
from footage import random_pose, room

import viewshift
from benchmarks.room_checks import is_supported
from viewshift import Edit, InputError, camera_path, move
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import IDS
from viewshift.inputs.examples import example
from viewshift.model.building import build_model
from viewshift.model.checkpoint import load_model, save_model
from viewshift.model.config import PACKAGED, ModelConfig
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.pipeline.pairs.shards import read_pairs

PAINTING, SOFA, WALL = IDS["painting"], IDS["sofa"], IDS["wall"]
WIDE = (0.5, 2 / 3, 0.5, 0.5)
PATH = camera_path("yaw=12 right=0.1", frames=5)


def centre(mask):
    return np.argwhere(mask).mean(axis=0)[::-1]


@pytest.mark.parametrize(
    "shape", [(1, 1), (3, 200), (63, 65), (128, 128), (361, 641), (700, 90), (1100, 2100)]
)
@pytest.mark.parametrize("with_depth", [False, True])
def test_no_move_returns_any_input_exactly(shape, with_depth):
    rng = np.random.default_rng(0)
    layout = np.where(rng.random(shape) < 0.02, rng.integers(0, 151, shape), room(*shape))
    depth = rng.uniform(0.5, 5, shape) * (rng.random(shape) > 0.1) if with_depth else None
    views = viewshift.predict(layout, [move(yaw=40), np.eye(4)], depth=depth, seed=1)
    assert (views.layouts[1] == layout).all() and not views.invented[1].any()


def test_no_move_returns_even_pure_noise():
    noise = np.random.default_rng(0).integers(0, 151, (400, 400))
    assert (viewshift.predict(noise, np.eye(4)).layouts[0] == noise).all()


def test_a_given_depth_may_be_in_any_unit():
    depth = viewshift.predict(room(), np.eye(4)).depth[0] ** 1.2
    metres, millimetres = (
        viewshift.predict(room(), PATH, depth=depth * unit) for unit in (2, 2000)
    )
    assert (metres.layouts == millimetres.layouts).mean() > 0.995


@pytest.mark.parametrize("name", ["living-room", "kitchen"])
def test_with_depth_a_step_moves_each_pixel_by_its_parallax(name):
    source = example(name)
    layout, lens, pose = source.layout[::2, ::2], source.intrinsics, move(right=0.12, forward=0.1)
    depth = viewshift.lift(layout, intrinsics=lens).view(np.eye(4)).depth ** 1.1
    depth /= np.median(depth)
    view = viewshift.lift(layout, intrinsics=lens, depth=7 * depth, furnish=False).view(pose)
    seen = ~view.invented
    assert (view.layout == warp_layout(layout, depth, lens, lens, pose))[seen].mean() > 0.96
    assert (view.layout == layout)[seen].mean() < 0.85


def test_a_depth_for_the_sky_changes_nothing():
    layout = np.where(np.arange(96)[:, None] < 55, IDS["sky"], IDS["grass"]).repeat(128, axis=1)
    layout[40:70, 30:60] = IDS["house"]
    depth = viewshift.predict(layout, np.eye(4)).depth[0]
    far, none = (
        viewshift.predict(layout, PATH, depth=np.where(layout == IDS["sky"], sky, depth)).layouts
        for sky in (1e10, 0)
    )
    assert (far == none).all() and (far[-1] == IDS["house"]).mean() > 0.04


def test_a_turn_on_the_spot_moves_the_map_exactly():
    layout, pose = room(192, 256), move(yaw=9, pitch=3)
    views = viewshift.predict(layout, pose)
    uvz = pinhole.reproject(
        views.depth[0], views.intrinsics, views.intrinsics, pinhole.invert(pose)
    )
    framed = pinhole.in_frame(uvz)
    assert (views.layouts[0] == pinhole.sample_nearest(layout, uvz))[framed].mean() > 0.999
    assert (views.invented[0] != framed).mean() > 0.995


def test_nearly_back_at_the_source_nothing_invented_shows():
    poses = [*camera_path("orbit=35; yaw=-70 forward=0.3; forward=-0.4", frames=12), move(yaw=0.01)]
    assert (viewshift.predict(room(), poses, seed=2).layouts[-1] == room()).mean() > 0.99


def test_neighbouring_views_agree_on_ids_and_depth_also_where_invented():
    views = viewshift.predict(room(192, 256), camera_path("yaw=80 right=0.2", frames=16), seed=1)
    assert views.invented[-1].mean() > 0.6 and views.layouts.all()
    for a in range(15):
        step = pinhole.relative_pose(views.poses[a], views.poses[a + 1])
        uvz = pinhole.reproject(views.depth[a], views.intrinsics, views.intrinsics, step)
        both = pinhole.in_frame(uvz) & (
            uvz[..., 2] < 1.05 * pinhole.sample_nearest(views.depth[a + 1], uvz)
        )
        assert both.mean() > 0.7
        assert (pinhole.sample_nearest(views.instances[a + 1], uvz) == views.instances[a])[
            both
        ].mean() > 0.97


def test_a_view_depends_on_its_pose_alone():
    poses = [*camera_path("yaw=-170", frames=9), move(yaw=140, forward=0.2)]
    path, alone = (viewshift.predict(room(), some, seed=3) for some in (poses, poses[-1:]))
    for name in ("layouts", "instances", "depth", "invented"):
        assert np.array_equal(getattr(path, name)[-1], getattr(alone, name)[0])


def test_the_seed_draws_new_objects_only_where_nothing_was_seen():
    drawn = [
        viewshift.predict(room(), [move(yaw=40), move(yaw=140)], seed=seed)
        for seed in (1, 1, 2, 3, 4, 5)
    ]
    assert (drawn[0].layouts == drawn[1].layouts).all()
    assert len({views.layouts.tobytes() for views in drawn}) > 2
    assert {*np.unique([views.layouts for views in drawn])} - {*np.unique(room())}
    for views in drawn:
        seen = ~views.invented & ~drawn[0].invented
        assert (views.layouts == drawn[0].layouts)[seen].mean() > 0.995


def test_edges_are_not_enlarged_blocks():
    y, x = np.mgrid[:1024, :1024]
    layout = np.where(y > 300 + x / 2, IDS["floor"], WALL)
    edge = (viewshift.predict(layout, [move(yaw=15)]).layouts[0] == IDS["floor"]).argmax(axis=0)
    assert np.abs(np.diff(edge[:700])).max() <= 2
    assert np.percentile(np.abs(np.diff(edge[800:])), 95) <= 2


@pytest.mark.parametrize("seed", range(6))
def test_any_camera_gets_a_whole_view(seed):
    rng = np.random.default_rng(seed)
    views = viewshift.predict(room(), [random_pose(rng, 1.5, 3) for _ in range(2)], seed=seed)
    assert views.layouts.all() and np.isfinite(views.depth).all() and (views.depth > 0).all()


def test_the_packaged_weights_are_small_and_beat_the_warps_on_unseen_rooms(annotated):
    assert sum(path.stat().st_size for path in PACKAGED.parent.iterdir()) < 40e6
    pairs = list(read_pairs(annotated / "data/pairs/train"))[::3]
    methods = PLAIN | model_methods("model", load_model(PACKAGED))
    miou = {
        name: scores.mean_iou(
            sum(scores.tally(method.predict([p])[0], p.target_layout) for p in pairs)
        )
        for name, method in methods.items()
    }
    assert miou["model"] > miou["plane"] + 0.05 and miou["model_with_depth"] > miou["depth"]


def test_a_lifted_checkpoint_predicts_within_a_scene():
    theirs, ours = (viewshift.predict(room(), PATH, checkpoint=one) for one in (PACKAGED, None))
    assert (theirs.layouts[0] == room()).all() and not theirs.lacks
    assert not np.allclose(theirs.depth, ours.depth, atol=0.01)


def test_another_models_checkpoint_predicts_too(tmp_path):
    save_model(build_model(ModelConfig(name="gvsnet", width=16)), tmp_path / "m")
    layouts = viewshift.predict(room(), PATH, checkpoint=tmp_path / "m").layouts
    assert centre(layouts[-1] == PAINTING)[0] < centre(room() == PAINTING)[0] - 10


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"layout": np.full((4, 4), 200)}, "holds 200"),
        ({"layout": np.full((4, 4), 1.5)}, r"holds 1\.5"),
        ({"layout": np.ones((4, 4, 3), int)}, "H x W"),
        ({"layout": np.ones((1, 5000), int)}, "up to 4096"),
        ({"poses": np.diag([2, 1, 1, 1])}, "not a rotation"),
        ({"poses": np.full((1, 4, 4), np.nan)}, "finite"),
        ({"poses": "dolli"}, "not a preset"),
        ({"poses": [["a"]]}, "array of numbers"),
        ({"size": (0, 9)}, "width and a height"),
        ({"intrinsics": [500, 500, 64, 48]}, "if they are pixels"),
        ({"layout": "room.png"}, r"read_source\(path\)"),
        ({"seed": 1.5}, "whole number"),
        ({"edits": [7]}, "is a viewshift.Edit"),
        ({"edits": Edit(action="add", to="box", mask=np.ones((2, 2)))}, "but the view is"),
        ({"depth": np.ones((3, 3))}, "but the layout is"),
        ({"edits": [Edit(action="delete", name="bed")]}, "shows no bed"),
        ({"edits": [Edit(action="delete", name="wall")]}, "encloses the scene"),
        ({"edits": [Edit(action="delete", id=999)]}, "no object with the id 999"),
        ({"edits": [Edit(action="delete", at=(999, 0))]}, "outside the view"),
        ({"edits": [Edit(action="delete", id=1, view=5)]}, "the last is 4"),
        ({"edits": [Edit(action="relabel", id=1, to="sopha")]}, "did you mean sofa"),
    ],
)
def test_bad_input_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        viewshift.predict(**{"layout": room(), "poses": PATH} | changes)


def unedited():
    return viewshift.predict(room(), PATH, intrinsics=WIDE, furnish=False).layouts


def edited(**fields):
    return viewshift.predict(
        room(), PATH, intrinsics=WIDE, edits=[Edit(**fields)], furnish=False
    ).layouts


@pytest.mark.parametrize("view", [None, 4])
def test_a_deleted_painting_leaves_wall_in_every_view(view):
    layouts = edited(action="delete", name="painting", view=view)
    assert not (layouts == PAINTING).any()
    assert (layouts[0] == np.where(room() == PAINTING, WALL, room())).all()


def test_a_deleted_sofa_shows_the_floor_and_the_wall_behind_it():
    first = edited(action="delete", at=(40, 70))[0]
    assert (first[79, 40], first[56, 40]) == (IDS["floor"], WALL)


@pytest.mark.parametrize("name", ["painting", "sofa"])
def test_a_move_made_in_one_view_shows_there_and_in_the_others(name):
    before, after = (
        maps == IDS[name]
        for maps in (
            unedited(),
            edited(action="move", name=name, by=(14, 0), view=2),
        )
    )
    assert centre(after[2]) - centre(before[2]) == pytest.approx([14, 0], abs=2.5)
    for view in (0, 1, 3):
        assert centre(after[view])[0] - centre(before[view])[0] == pytest.approx(14, abs=5)


def test_resize_relabel_and_add_reach_every_view():
    before = (unedited() == PAINTING).sum(axis=(1, 2))
    larger = (edited(action="resize", name="painting", scale=1.4) == PAINTING).sum(axis=(1, 2))
    assert larger / before == pytest.approx(1.96, rel=0.15)
    assert (
        (edited(action="relabel", name="painting", to="mirror") == IDS["mirror"]).sum(axis=(1, 2))
        == before
    ).all()
    clocks = edited(action="add", to="clock", box=(30, 20, 42, 32), view=3) == IDS["clock"]
    assert clocks[3, 20:32, 30:42].all() and clocks[3].sum() == 144
    assert (np.diff([centre(mask)[0] for mask in clocks]) < 0).all()


def test_what_lies_on_a_thing_goes_with_it_and_nothing_else_changes():
    layout = room(192, 256)
    layout[112:126, 60:80] = IDS["cushion"]
    scene = viewshift.lift(layout)
    before = {one.name: one for one in scene.objects if one.source == "seen"}
    moved = scene.edit(action="move", name="sofa", by=(30, 0))
    after = {one.name: one for one in moved.objects if one.source == "seen"}
    shifts = {name: after[name].centre - one.centre for name, one in before.items()}
    assert shifts["cushion"] == pytest.approx(shifts["sofa"]) and shifts["sofa"].any()
    assert shifts["sofa"][2] == pytest.approx(0) and after["painting"] is before["painting"]
    gone = scene.edit(action="delete", name="sofa").view(np.eye(4)).layout
    assert not np.isin(gone, [SOFA, IDS["cushion"]]).any()
    assert (scene.view(np.eye(4)).layout == layout).all()


@pytest.mark.parametrize("by", [(0, -15), (0, -90), (400, 0), (-400, 30)])
@pytest.mark.parametrize("name", ["sofa", "painting"])
def test_a_moved_object_keeps_its_support_and_stays_in_the_room(name, by):
    scene = viewshift.lift(room(), furnish=False).edit(action="move", name=name, by=by)
    (one,) = (one for one in scene.objects if one.name == name)
    assert is_supported(scene, one)
    assert shapely.Polygon(scene.outline).buffer(0.3).contains(shapely.MultiPoint(one.corners()))


def test_an_edited_invention_is_kept_when_the_rest_is_furnished_anew():
    scene = viewshift.lift(room())
    door = next(one for one in scene.objects if one.name == "door")
    kept = scene.edit([Edit(action="relabel", id=door.id, to="mirror")]).furnished(5)
    assert [(one.name, one.source) for one in kept.objects if one.id == door.id] == [
        ("mirror", "added")
    ]


def test_from_behind_a_wall_what_hangs_on_it_does_not_show():
    scene = viewshift.lift(room(), furnish=False)
    view = scene.view(move(forward=1.6, yaw=180))
    assert (view.layout == SOFA).any() and not (view.layout == PAINTING).any()
