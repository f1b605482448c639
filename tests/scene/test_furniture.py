import re

import numpy as np
import pytest
import shapely
from footage import ROOT
from furnished import living_room, named

import viewshift
from benchmarks.room_checks import is_supported
from viewshift import Edit, InputError
from viewshift.core.geometry import pinhole
from viewshift.core.labels.kinds import IS_SHELL
from viewshift.core.labels.vocabulary import IDS, NAMES
from viewshift.inputs.examples import example
from viewshift.scene.edit_text import parse_edit
from viewshift.scene.lifting.supports import gap_between


@pytest.fixture
def scene():
    return living_room()


def edited(scene, *texts):
    return scene.edit(*texts)


def column(scene, one):
    seen = pinhole.transform(one.centre, scene.sight.camera_from_scene)
    return np.arctan2(seen[0], seen[2])


def assert_only_these_changed(before, after, ids):
    assert [o for o in before.objects if o.id not in ids] == [
        o for o in after.objects if o.id not in ids
    ]
    assert all(is_supported(after, one) for one in after.objects)


def load_of(scene, carrier):
    return [one for one in scene.objects if one.carrier == carrier.id]


def test_a_move_in_metres_follows_the_rooms_axis_that_is_nearest_the_views(scene):
    after = edited(scene, "move coffee table right=0.4m back=30cm")
    was, now = named(scene, "coffee table"), named(after, "coffee table")
    assert now.centre - was.centre == pytest.approx([-0.3, -0.4, 0])
    turned = scene.edit(action="move", id=was.id, right=0.4, view=0, poses=viewshift.move(yaw=-80))
    assert named(turned, "coffee table").centre - was.centre == pytest.approx([0.4, 0, 0])
    assert_only_these_changed(scene, after, {was.id})


def test_what_hangs_moves_along_its_wall(scene):
    was, now = (
        named(scene, "painting"),
        named(edited(scene, "move painting left=0.5m up=0.2m"), "painting"),
    )
    assert pinhole.transform(now.centre, pinhole.invert(was.scene_from_box))[1:] == pytest.approx(
        [0, 0.2]
    )
    assert np.linalg.norm((now.centre - was.centre)[:2]) == pytest.approx(0.5)
    assert column(scene, now) < column(scene, was)


@pytest.mark.parametrize(
    "text",
    ["turn sofa by=90", "resize sofa width=1.5m", "resize sofa scale=1.2", "move sofa right=0.5m"],
)
def test_cushions_go_with_their_sofa_and_keep_their_size(scene, text):
    after, sofa = edited(scene, text), named(scene, "sofa")
    now, cushions = named(after, "sofa"), load_of(scene, sofa)
    assert len(cushions) == 2
    for was, moved in zip(cushions, load_of(after, now), strict=True):
        assert moved.size == pytest.approx(was.size) and now.footprint().contains(
            moved.footprint().centroid
        )
        assert (moved.heading - was.heading) % 360 == pytest.approx(
            (now.heading - sofa.heading) % 360
        )
    assert shapely.Polygon(scene.outline).buffer(0.1).contains(now.footprint())
    assert_only_these_changed(scene, after, {sofa.id, *(one.id for one in cushions)})
    assert (after.view(np.eye(4)).layout == IDS["sofa"]).mean() > 0.02


def test_a_turn_and_a_resize_are_what_was_asked(scene):
    after = edited(scene, "turn name=coffee table degrees=-30", "resize coffee table height=0.7m")
    was, now = named(scene, "coffee table"), named(after, "coffee table")
    assert (now.heading - was.heading) % 360 == pytest.approx(330)
    assert now.size == pytest.approx([*was.size[:2], 0.7])
    assert np.ptp(now.mesh.vertices[:, 2]) == pytest.approx(0.7, abs=0.08)


def test_deleting_a_thing_changes_no_neighbours_pixels(scene):
    table, pose = named(scene, "coffee table"), viewshift.move(orbit=15)
    before, after = scene.view(pose), edited(scene, "delete the coffee table").view(pose)
    assert (before.instances == after.instances)[before.instances != table.id].all()
    assert not (after.instances == table.id).any()


def test_a_replacement_stands_where_the_old_one_did_and_takes_its_load(scene):
    after, sofa = edited(scene, "replace the sofa with a bed"), named(scene, "sofa")
    bed = named(after, "bed")
    assert bed.heading == pytest.approx(sofa.heading) and bed.bottom == pytest.approx(0, abs=1e-6)
    assert bed.footprint().contains(sofa.footprint().centroid)
    for cushion in load_of(after, bed):
        assert np.abs(bed.mesh.heights_at(*cushion.centre[:2]) - cushion.bottom).min() < 0.01
    assert len(load_of(after, bed)) == 2 and IDS["sofa"] not in after.view(np.eye(4)).layout
    other = named(edited(scene, "replace sofa with bed variant=1"), "bed")
    assert other.mesh.vertices.shape != bed.mesh.vertices.shape


@pytest.mark.parametrize(("side", "way"), [("left of", -1), ("to the right of", 1)])
def test_an_added_piece_is_a_real_shape_on_that_side_and_inside_nothing(scene, side, way):
    after, table = (
        edited(scene, f"add a stool {side} the coffee table"),
        named(scene, "coffee table"),
    )
    stool = after.objects[-1]
    assert (stool.name, stool.source, stool.bottom) == ("stool", "added", pytest.approx(0))
    assert len(stool.mesh.faces) > 50 and way * (column(scene, stool) - column(scene, table)) > 0
    assert gap_between(stool, table) < 0.5
    assert min(gap_between(stool, one) for one in scene.objects) > -0.03
    assert_only_these_changed(scene, after, {stool.id})
    assert (after.view(np.eye(4)).instances == stool.id).any()


def test_things_go_to_a_spot_a_pixel_a_table_or_a_wall(scene):
    assert edited(scene, "add chair spot=1.8,0").objects[-1].centre[:2] == pytest.approx([1.8, 0])
    vase, table = (
        edited(scene, "add vase on the coffee table").objects[-1],
        named(scene, "coffee table"),
    )
    assert vase.carrier == table.id and vase.bottom == pytest.approx(table.top, abs=0.05)
    after = edited(scene, "add clock above the sofa")
    assert after.objects[-1].bottom > named(scene, "sofa").top and is_supported(
        after, after.objects[-1]
    )
    y, x = np.argwhere(scene.view(np.eye(4)).layout == IDS["floor"]).mean(axis=0) + np.array(
        [0, 25]
    )
    box = scene.edit(action="add", to="ashcan", at=(x, y))
    assert box.view(np.eye(4)).layout[int(y), int(x)] == IDS["ashcan"]
    moved = edited(scene, "move cushion on coffee table")
    assert [one.name for one in load_of(moved, table)] == ["cushion"]


def test_every_class_can_be_added_or_says_why_not(scene):
    bare, added = scene.furnished(None), 0
    for class_id in np.flatnonzero(~IS_SHELL)[1::3]:
        try:
            after = bare.edit(action="add", to=NAMES[class_id], spot=(-0.9, 1))
        except InputError as error:
            assert "no room" in str(error) or "no usual size" in str(error)
        else:
            added += is_supported(after, after.objects[-1])
    assert added > 20


def test_an_edited_scene_reopens_the_same(scene, tmp_path):
    edits = (
        "turn sofa by=20",
        "replace armchair with chair",
        "add vase on coffee table",
        "resize mirror width=1",
    )
    (after := edited(scene, *edits)).save(tmp_path / "a.scene")
    poses = viewshift.camera_path("orbit", frames=3)
    ours, theirs = after.views(poses), viewshift.load_scene(tmp_path / "a.scene").views(poses)
    for name in ("layouts", "instances", "depth", "invented", "shade"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))


def test_an_edited_invention_does_not_block_a_camera_behind_its_wall(scene):
    door = next(one for one in scene.objects if one.name == "door")
    behind = door.centre - door.scene_from_box[:3, 1]
    camera = pinhole.camera_at(behind, np.radians(door.heading))
    pose = pinhole.relative_pose(scene.sight.camera_from_scene, camera, scene.unit)
    assert not (
        scene.edit(action="relabel", id=door.id, to="mirror").view(pose).instances == door.id
    ).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("move sofa left=3m", r"lets the sofa go 0\.\d\d m"),
        ("move sofa up=1m", "hangs on no wall"),
        ("turn painting by=10", "hangs on a wall"),
        ("resize sofa height=9m", "taller than the room"),
        ("add bed spot=40,40", "no room for the bed at 40,40"),
        ("move sofa", "For example: move sofa right"),
        ("move sofa on cushion", "would go with it"),
        ("add sofa on cushion", "no room"),
        ("replace painting with sofa", "cannot hang"),
        ("add floor next to sofa", "has no shape"),
        ("add painting on the sofa", "stands on nothing"),
        ("replace sofa with chandelier", "hangs from the ceiling"),
        ("delete sofa 3", "no sofa with the id 3"),
        ("delete sofa name=bed", "twice"),
        ("move sofa right=far", "valid number"),
        ("", "must start with"),
    ],
)
def test_an_impossible_edit_says_why(scene, text, cause):
    with pytest.raises(InputError, match=cause):
        edited(scene, text)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Rotate the armchair by 90 degrees", "turn name=armchair degrees=90"),
        ("turn chair 15 -30", "turn name=chair 15 degrees=-30"),
        ("remove the sofa", "delete name=sofa"),
        ("move sofa 0.5m to the left", "move name=sofa right=-0.5"),
        ("move sofa back by 20 cm", "move name=sofa forward=-0.2"),
        ("move lamp onto the coffee table", "move name=lamp on=coffee table"),
        ("put a chair near the window", "add to=chair next_to=window"),
        ("relabel sofa as bed", "relabel name=sofa to=bed"),
    ],
)
def test_an_edit_may_be_a_sentence(typed, plain):
    assert parse_edit(typed) == parse_edit(plain)


def test_every_edit_in_the_docs_works_on_the_example():
    scene, page = (
        viewshift.lift(example("living-room").layout),
        (ROOT / "docs/editing.md").read_text("utf-8"),
    )
    texts = re.findall(r'`"(.+?)"`', page)
    assert len(texts) > 10 and all(scene.edit(text).objects != scene.objects for text in texts)
    exec(
        page.split("```python")[1].split("```")[0],
        names := {"scene": scene, "viewshift": viewshift},
    )
    assert named(names["scene"], "vase")


@pytest.mark.parametrize("name", ["rug", "window"])
def test_nothing_comes_out_from_behind_a_flat_thing(scene, name):
    before, after = (one.view(np.eye(4)).layout for one in (scene, edited(scene, f"delete {name}")))
    assert IS_SHELL[after[before != after]].all()


def test_a_wrong_edit_in_python_is_an_input_error():
    with pytest.raises(InputError, match="turn needs degrees"):
        Edit(action="turn", name="sofa")
