import json
import re
import shlex
import sys
from xml.etree import ElementTree

import av
import numpy as np
import pytest
import trimesh
from footage import ROOT, room, save, texture
from furnished import living_room, named
from PIL import Image
from scipy.spatial import KDTree

import viewshift
from viewshift import InputError, cli
from viewshift.core.geometry import pinhole
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.scene.gltf import GLTF_FROM_SCENE
from viewshift.scene.signals import edges


@pytest.fixture
def scene():
    return living_room()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["viewshift", *shlex.split(line)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code

    return run


def decoded(path):
    with av.open(str(path)) as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
        return np.array(frames), file.streams.video[0].average_rate


def maps(folder):
    return np.array([Image.open(path) for path in sorted(folder.glob("*.png"))])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_page_from_a_painted_map_to_wans_controls_runs(command, tmp_path):
    page = (ROOT / "docs/first-shot.md").read_text(encoding="utf-8").replace("\\\n", "")
    lines = re.findall(r"^    viewshift (.+)$", page, re.MULTILINE)
    assert len(lines) >= 3 and [*map(command, lines)] == [0] * len(lines)
    control = tmp_path / "shot/control"
    assert names(control) == ["cameras.txt", "depth.mp4", "edge.mp4", "mask.mp4"]
    grey, rate = decoded(control / "depth.mp4")
    assert grey.shape == (81, 480, 832, 3) and rate == 16
    # One straight line takes inverse depth to grey in every frame.
    near = 1000 / maps(tmp_path / "shot/depth")[::10, ::9, ::9].ravel()
    grey = grey[::10, ::9, ::9, 1].ravel()
    slope, offset = np.polyfit(near, grey, 1)
    assert slope > 0 and np.abs(slope * near + offset - grey).mean() < 1.5 and np.ptp(grey) > 200
    mask = decoded(control / "mask.mp4")[0][..., 0]
    assert ((mask > 127) == (maps(tmp_path / "shot/invented") > 0)).mean() > 0.995
    assert (mask.min(), mask.max()) == (0, 255)
    rows = [line.split(" ") for line in (control / "cameras.txt").read_text().splitlines()[1:]]
    assert np.array(rows, float).shape == (81, 19)


def test_cosmos_gets_a_segmentation_video_that_decodes_to_its_classes(scene, tmp_path):
    viewshift.save_shot(scene, "orbit", tmp_path, generator="cosmos", frames=5, prompt='A "loft"')
    colours, rate = decoded(tmp_path / "control/seg.mp4")
    assert colours.shape == (5, 720, 1280, 3) and rate == 30
    classes = KDTree(PALETTE).query(colours[:, ::3, ::3])[1]
    assert (classes == maps(tmp_path / "labels")[:, ::3, ::3]).mean() > 0.999
    for signal in ("seg", "depth", "edge"):
        spec = json.loads((tmp_path / f"control/{signal}.json").read_text())
        assert (tmp_path / "control" / spec[signal]["control_path"]).is_file()
        assert (spec["num_frames"], spec["aspect_ratio"], spec["prompt"]) == (5, "16,9", 'A "loft"')
    assert not (tmp_path / "images").exists()


def test_another_generators_controls_replace_the_last_and_no_one_elses_files(scene, tmp_path):
    viewshift.save_shot(scene, "pan", tmp_path, generator="wan", frames=5, size=(64, 48), fps=24)
    assert decoded(tmp_path / "control/edge.mp4")[1] == decoded(tmp_path / "preview.mp4")[1] == 24
    (tmp_path / "control/mine.mp4").write_text("mine")
    viewshift.save_shot(scene, "pan", tmp_path, generator="controlnet", frames=2)
    assert names(tmp_path / "control") == ["depth", "edge", "mine.mp4", "seg"]
    stills = maps(tmp_path / "control/seg")
    assert stills.shape == (2, 512, 896, 3) and (stills == PALETTE[maps(tmp_path / "labels")]).all()


def test_with_a_photo_wan_gets_its_first_frame_and_what_to_keep(tmp_path):
    photo = np.dstack([texture(seed, 192, 256) for seed in range(3)])
    options = {"generator": "wan", "frames": 5, "size": (256, 192), "exemplar": photo}
    viewshift.save_shot(room(), "pan", tmp_path, **options)
    assert np.array_equal(Image.open(tmp_path / "control/first_frame.png"), photo)
    viewshift.save_shot(room(), "pan", tmp_path / "wide", **options | {"size": (256, 128)})
    assert np.array_equal(Image.open(tmp_path / "wide/control/first_frame.png"), photo[32:-32])
    kept, invented = decoded(tmp_path / "control/photo.mp4")[0], maps(tmp_path / "invented") > 0
    assert invented[-1].mean() > 0.2 and np.abs(kept[invented] - 127.0).mean() < 2


@pytest.mark.parametrize("size", [(300, 120), (120, 200), (640, 360), (97, 97)])
def test_another_size_shows_more_or_less_and_never_stretches(scene, size):
    source, view = scene.view(np.eye(4)), scene.view(np.eye(4), size)
    assert view.layout.shape == size[::-1]
    assert view.intrinsics[0] * size[0] == pytest.approx(view.intrinsics[1] * size[1])
    uvz = pinhole.reproject(view.depth, view.intrinsics, source.intrinsics, np.eye(4))
    framed = pinhole.in_frame(uvz)
    assert (pinhole.sample_nearest(source.layout, uvz) == view.layout)[framed].mean() > 0.99
    assert (
        np.percentile(
            np.abs(np.log(pinhole.sample_nearest(source.depth, uvz) / view.depth))[framed], 99.5
        )
        < 0.3
    )
    assert (view.invented != framed).mean() > 0.99 and framed.all() == (size[0] < 1.8 * size[1])


def test_edges_follow_outlines_and_the_rooms_corners_and_nothing_else():
    layout = room(192, 256)
    lines = edges(viewshift.lift(layout, furnish=False).view(np.eye(4))) > 0
    assert lines[1:][layout[1:] != layout[:-1]].all() and not lines[52:76, 145:188].any()
    assert lines.mean() < 0.08
    meadow = viewshift.lift(np.repeat([IDS["sky"], IDS["grass"]], 30)[:, None].repeat(80, axis=1))
    assert not any(edges(meadow.view(viewshift.move(yaw=yaw)))[:20].any() for yaw in (30, 60))


def test_a_lit_point_has_one_colour_in_every_view(scene):
    views = scene.views(viewshift.camera_path("orbit=15 forward=0.3m", frames=2, scene=scene))
    pictures = viewshift.render(views, method="lit").astype(int)
    uvz = pinhole.reproject(views.depth[0], views.intrinsics, views.intrinsics, views.poses[1])
    same = pinhole.in_frame(uvz) & (
        pinhole.sample_nearest(views.instances[1], uvz) == views.instances[0]
    )
    change = np.abs(pinhole.sample_nearest(pictures[1], uvz) - pictures[0]).max(axis=2)[same]
    assert (change <= 2).mean() > 0.93
    assert pictures[0][views.layouts[0] == IDS["wall"]].std(axis=0).min() > 10


def test_the_camera_files_are_in_metres_and_read_back_as_the_path(scene, tmp_path):
    take = viewshift.save_shot(scene, "forward=1m yaw=20", tmp_path, frames=3, size=(80, 60))
    for name in ("transforms.json", "cameras.txt"):
        again = viewshift.camera_path(tmp_path / name, scene_depth=scene.unit)
        assert again == pytest.approx(take.poses, abs=1e-6)
    about = json.loads((tmp_path / "transforms.json").read_text())
    assert all((tmp_path / frame["file_path"]).is_file() for frame in about["frames"])
    assert about["fl_x"] == pytest.approx(about["fl_y"]) and (about["w"], about["cx"]) == (80, 40)
    assert about["frames"][2]["transform_matrix"][2][3] == pytest.approx(scene.camera_height)


def test_the_glb_has_a_level_floor_a_node_an_object_and_the_paths_camera(scene, tmp_path):
    take = viewshift.save_shot(scene, "turn", tmp_path, frames=9, size=(64, 48), fps=4)
    loaded = trimesh.load(tmp_path / "scene.glb")

    def corners(node):
        place, name = loaded.graph[node]
        return pinhole.transform(loaded.geometry[name].vertices, place)

    assert not corners("floor")[:, 1].any() and corners("ceiling")[:, 1] == pytest.approx(
        scene.ceiling
    )
    for one in scene.objects:
        expected = pinhole.transform(one.mesh.vertices, GLTF_FROM_SCENE)
        assert corners(f"{one.name}_{one.id}") == pytest.approx(expected, abs=1e-4)
    data = (tmp_path / "scene.glb").read_bytes()
    tree = json.loads(data[20 : (end := 20 + int.from_bytes(data[12:16], "little"))])
    (animation,) = tree["animations"]
    times, turns = (tree["accessors"][animation["samplers"][1][key]] for key in ("input", "output"))
    start = end + 8 + tree["bufferViews"][turns["bufferView"]]["byteOffset"]
    turns = np.frombuffer(data, "<f4", 36, start).reshape(9, 4)
    assert times["max"] == [2.0] and ((turns[1:] * turns[:-1]).sum(axis=1) > 0).all()
    ahead = -trimesh.transformations.quaternion_matrix(np.roll(turns[2], 1))[:3, 2]
    assert ahead == pytest.approx(
        GLTF_FROM_SCENE[:3, :3] @ scene.sight.camera(take.poses[2])[2, :3], abs=1e-5
    )


def test_only_our_own_glb_is_overwritten(scene, tmp_path):
    for _ in range(2):
        scene.save(tmp_path / "room.GLB")
    trimesh.load(tmp_path / "room.GLB", "glb").export(tmp_path / "room.GLB", "glb")
    with pytest.raises(InputError, match="in the way"):
        scene.save(tmp_path / "room.GLB")
    with pytest.raises(InputError, match=r"\.glb for 3D"):
        scene.save(tmp_path / "room.obj")


def test_the_plan_names_furniture_pales_the_unseen_and_shows_the_path(scene):
    plain, walked = (viewshift.floor_plan(scene, p) for p in (None, viewshift.camera_path("dolly")))
    words = {text.text: text for text in ElementTree.fromstring(plain.svg()).iterfind(".//{*}text")}
    assert {"sofa", "coffee table", "door", "window", "1 m"} <= words.keys()
    assert float(words["sofa"].get("x")) < float(words["coffee table"].get("x"))
    assert words["door"].get("fill") > words["sofa"].get("fill")
    assert b"#d63c28" in walked.svg() and b"#d63c28" not in plain.svg()


def test_a_depth_file_sets_the_scale_in_metres(command, scene, tmp_path):
    view = scene.view(np.eye(4))
    save(tmp_path / "map.png", view.layout)
    metres = 1.3 * scene.unit * view.depth
    np.save(tmp_path / "depth.npy", metres[::2, ::2])
    save(tmp_path / "depth.png", (1000 * metres).astype(np.uint16))
    for file in ("depth.npy", "depth.png"):
        assert command(f"lift map.png --depth {file} --out a.scene") == 0
        lifted = viewshift.load_scene(tmp_path / "a.scene")
        assert lifted.unit == pytest.approx(np.median(metres), rel=0.02)
        assert named(lifted, "sofa").size[0] == pytest.approx(
            1.3 * named(scene, "sofa").size[0], rel=0.15
        )
    np.save(tmp_path / "tiny.npy", metres / 100)
    np.save(tmp_path / "tall.npy", metres.T)
    assert "above the floor" in command("lift map.png --depth tiny.npy")
    assert "another shape" in command("lift map.png --depth tall.npy")
    assert "8-bit" in command("lift map.png --depth map.png")
    assert "its own depth" in command("lift a.scene --depth depth.png")


def test_lift_lists_the_objects_and_predict_names_a_collision(command, scene, tmp_path, capsys):
    scene.save(tmp_path / "a.scene")
    assert command("lift a.scene --edit 'add vase on coffee table'") == 0
    assert re.search(r"vase +0\.\d\d×.* coffee table \d+ +added", capsys.readouterr().out)
    assert command("predict a.scene --path forward=30m --out o --size 32x18") == 0
    assert "note: the path goes through a wall" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--for wan --frames 48", "4n+1"),
        ("--for cosmos --size 100x100", "multiples of 16"),
        ("--size big", "such as 1280x720"),
        ("--size 9000x10", "from 1 to 4096"),
        ("--fps 0", "--fps"),
        ("--amount 2m", "in degrees"),
    ],
)
def test_what_a_shot_cannot_be_is_named_and_nothing_is_written(
    command, scene, tmp_path, flags, cause
):
    scene.save(tmp_path / "a.scene")
    assert cause in command(f"predict a.scene --path pan --out o {flags}")
    assert not (tmp_path / "o").exists()
