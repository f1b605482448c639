import warnings

import numpy as np
import pytest
import shapely
from footage import camera_text, room, shifted
from furnished import living_room, named

import viewshift
from viewshift import InputError, camera_path
from viewshift.core.geometry import pinhole
from viewshift.core.labels.vocabulary import IDS
from viewshift.inputs.examples import example
from viewshift.inputs.paths import read_path


@pytest.fixture
def scene():
    return living_room()


def cameras(scene, poses):
    return np.array([scene.sight.camera(pose) for pose in poses])


def in_view(scene, pose, one):
    return pinhole.project(
        pinhole.transform(one.centre, scene.sight.camera(pose)), scene.intrinsics
    )


@pytest.mark.parametrize("text", ["forward=1.2m", "forward = 120 cm", "Forward=1,2M"])
def test_a_walk_in_metres_is_level_though_the_camera_looks_down(scene, text):
    assert scene.up[2] < -0.05
    places = scene.sight.place(camera_path(text, frames=5, scene=scene))
    assert places[:, 2] == pytest.approx(scene.camera_height)
    assert np.linalg.norm(places[-1] - places[0]) == pytest.approx(1.2)


def test_a_bare_distance_is_still_in_median_depths(scene):
    places = scene.sight.place(camera_path("dolly", amount=0.1, scene=scene))
    assert np.linalg.norm(places[-1] - places[0]) == pytest.approx(0.1 * scene.unit)
    assert camera_path("dolly", "0.4m", scene=scene) == pytest.approx(
        camera_path("dolly", 0.4 / scene.unit, scene=scene)
    )


def test_a_full_turn_keeps_the_horizon_and_comes_back(scene):
    poses = camera_path("turn", frames=13, scene=scene)
    assert cameras(scene, poses)[:, :3, 2] == pytest.approx(np.tile(scene.up, (13, 1)))
    assert poses[[0, -1]] == pytest.approx(np.array([np.eye(4)] * 2), abs=1e-9)
    assert pinhole.turn_degrees(poses[6]) == pytest.approx(180)


@pytest.mark.parametrize(
    "text",
    [
        "look at the sofa",
        "walk to sofa",
        "orbit sofa",
        "look=sofa",
        "to=sofa",
        "orbit=25 around=sofa",
    ],
)
def test_a_path_that_names_an_object_ends_looking_at_it(scene, text):
    poses, sofa = read_path(text, frames=20)(scene)[0], named(scene, "sofa")
    assert poses[0] == pytest.approx(np.eye(4), abs=1e-9)
    assert in_view(scene, poses[-1], sofa)[:2] == pytest.approx([0.5, 0.5], abs=1e-6)
    assert max(map(pinhole.turn_degrees, poses[1:] @ pinhole.invert(poses[:-1]))) < 15
    first, last = np.linalg.norm((scene.sight.place(poses[[0, -1]]) - sofa.centre)[:, :2], axis=1)
    if "to" in text:
        assert last < 0.75 * first
    if text.startswith(("look", "orbit=")):
        assert last == pytest.approx(first)


def test_an_orbit_goes_all_the_way_round_where_there_is_room():
    bare = living_room().furnished(None)
    for one in (one for one in bare.objects if one.carrier is None):
        bare = bare.edit(action="delete", id=one.id)
    scene = bare.edit(action="add", to="chair", spot=(1.4, 0.8))
    with warnings.catch_warnings(action="error"):
        poses = camera_path("orbit chair", frames=60, scene=scene)
    offsets = scene.sight.place(poses) - named(scene, "chair").centre
    assert np.ptp(np.unwrap(np.arctan2(offsets[:, 1], offsets[:, 0]))) == pytest.approx(
        2 * np.pi, rel=0.01
    )


@pytest.mark.parametrize("name", ["living-room", "bedroom", "kitchen"])
def test_presets_never_pass_through_a_wall_or_furniture(name):
    scene = viewshift.lift(example(name).layout[::2, ::2])
    tall = [o for o in scene.objects if o.support == "floor" and o.top > 0.7]
    paths = [(p, a) for p, far in (("dolly", 9), ("truck", 9), ("orbit", 170)) for a in (far, -far)]
    paths += [(f"{verb} {one.id}", None) for one in tall[:4] for verb in ("walk to", "orbit")]
    lengths = []
    for path, amount in paths:
        poses, notes = read_path(path, amount, 200)(scene)
        walk = shapely.LineString(scene.sight.place(poses)[:, :2])
        assert walk.within(shapely.Polygon(scene.outline)) or not walk.length
        assert not any(walk.intersects(one.footprint()) for one in tall)
        assert amount is None or "stops after" in notes[0]
        lengths.append(walk.length)
    assert np.median(lengths) > 0.8


def test_an_explicit_path_through_something_is_named_with_its_first_view(scene):
    with pytest.warns(UserWarning, match="through a wall, first at view") as caught:
        poses = camera_path("forward=-9m", frames=30, scene=scene)
    outside = ~shapely.contains_xy(shapely.Polygon(scene.outline), scene.sight.place(poses)[:, :2])
    assert str(caught[0].message).endswith(f"view {outside.argmax()}")
    assert "over the sofa" in read_path("forward=2m; left=1.2m forward=3.9m")(scene)[1][0]
    assert not read_path("forward=0.5m yaw=40; yaw=0")(scene)[1]


def test_predict_takes_a_paths_text_and_aims_it_at_the_edited_scene():
    add = viewshift.Edit(action="add", to="armchair", right_of="sofa")
    views = viewshift.predict(room(), "look=armchair", edits=[add], furnish=False)
    assert (views.layouts[0, 40:56, 56:72] == IDS["armchair"]).mean() > 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("yaw=2m", "in degrees"),
        ("orbit bathtub", "no bathtub; it has armchair"),
        ("look=wall", "encloses"),
        ("walk to sopha", "did you mean sofa"),
        ("look=", "name=object"),
        ("forward=2 yards", "name=number"),
    ],
)
def test_a_bad_aim_is_named(scene, text, cause):
    with pytest.raises(InputError, match=cause):
        camera_path(text, scene=scene)


@pytest.mark.parametrize("text", ["forward=1m", "walk to sofa", "look=sofa"])
def test_metres_and_names_ask_for_the_scene(text):
    with pytest.raises(InputError, match="pass scene="):
        camera_path(text)


def test_a_keyframe_file_is_read_as_the_command_line_is(tmp_path):
    (file := tmp_path / "keys.txt").write_text("My shot, take 2\nyaw=20; forward=0.2\n")
    assert camera_path(file) == pytest.approx(camera_path("yaw=20; forward=0.2"))
    for slip in ("yaw 40", "yaw40", "jaw=40", "jaw: 40"):
        file.write_text(f"{slip}\nyaw=-20\n")
        with pytest.raises(InputError, match=f"line 1, '{slip}'"):
            camera_path(file)


@pytest.mark.parametrize("noise", [0, 1e-4, 5e-3])
def test_a_tripods_noise_is_not_enlarged_to_a_move(tmp_path, noise):
    shakes = np.random.default_rng(0).normal(0, noise, (30, 2))
    poses = [viewshift.move(yaw=2 * n) @ shifted(x=x, y=y) for n, (x, y) in enumerate(shakes)]
    (tmp_path / "pan.txt").write_text(camera_text(poses))
    path = camera_path(tmp_path / "pan.txt")
    assert not path[:, :3, 3].any() and pinhole.turn_degrees(path[-1]) == pytest.approx(58)


@pytest.mark.parametrize("seed", range(4))
def test_any_text_gives_a_path_or_one_error(scene, seed):
    rng = np.random.default_rng(seed)
    words = [
        "yaw",
        "forward",
        "orbit",
        "look",
        "to",
        "around",
        "walk",
        "sofa",
        "=",
        "=",
        "=",
        ":",
        ";",
        ",",
        "#",
        "1",
        "-2.5",
        "1e9",
        ".5m",
        "°",
        "7",
        "\x00",
        "é",
    ]
    outcomes = set()
    for _ in range(150):
        text = "".join(w + " " * rng.integers(2) for w in rng.choice(words, rng.integers(1, 7)))
        try:
            assert np.isfinite(read_path(rng.choice(["", "yaw="]) + text, frames=3)(scene)[0]).all()
            outcomes.add("path")
        except InputError:
            outcomes.add("error")
    assert len(outcomes) == 2
