import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from footage import room, save
from typer.testing import CliRunner

import viewshift
from viewshift import Edit, InputError, camera_path
from viewshift.cli import app

PATH = camera_path("orbit=40; yaw=170", frames=4)


@pytest.fixture(scope="module")
def scene():
    edits = [
        Edit(action="move", name="sofa", by=(9, 0)),
        Edit(action="add", to="clock", box=(9, 20, 19, 30)),
    ]
    return viewshift.lift(room(), seed=3).edit(*edits)


@pytest.fixture
def file(scene, tmp_path):
    scene.save(tmp_path / "room.scene")
    return tmp_path / "room.scene"


def test_a_saved_scene_is_the_same_scene(scene, file):
    loaded = viewshift.load_scene(file)
    ours, theirs = scene.views(PATH), viewshift.predict(loaded, PATH)
    for name in ("layouts", "instances", "depth", "invented"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))
    assert [*map(repr, loaded.objects)] == [*map(repr, scene.objects)] and loaded.seed == 3


def test_a_scene_is_furnished_anew_only_when_asked(scene):
    def invented(**options):
        return [repr(o) for o in viewshift.lift(scene, **options).objects if o.source == "invented"]

    assert invented() == invented(seed=3) != invented(seed=4) and not invented(furnish=False)
    assert "clock" in {one.name for one in viewshift.lift(scene, furnish=False).objects}


def test_a_saved_scene_is_drawn_without_torch(file, tmp_path):
    code = "import sys; from viewshift.cli import app; "
    code += "app(sys.argv[1:], standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["predict", file, "--path", "yaw=90", "--edit", "delete name=sofa", "--out", "out"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, cwd=tmp_path)
    assert (tmp_path / "out/labels/0000.png").is_file()


def test_a_scene_stands_wherever_a_map_can(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "map.png", room())
    commands = ["lift map.png --out a.scene", "lift a.scene --out b.scene"]
    for name in ("map.png", "b.scene"):
        commands += [
            f"predict {name} --path yaw=120 --out {name}-out",
            f"topview {name} --out {name}-out",
        ]
    for command in commands:
        assert CliRunner().invoke(app, command.split(), catch_exceptions=False).exit_code == 0
    for name in ("labels/0000.png", "depth/0000.png", "topview.png"):
        assert Path("map.png-out", name).read_bytes() == Path("b.scene-out", name).read_bytes()


def test_only_a_scene_is_overwritten(scene, file):
    scene.save(file)
    (notes := file.with_name("notes.txt")).write_text("mine")
    with pytest.raises(InputError, match="is not a scene"):
        scene.save(notes)
    assert notes.read_text() == "mine" and len([*file.parent.iterdir()]) == 2


def rewritten(file, about=(), **changes):
    arrays = dict(np.load(file))
    header = json.loads(arrays["viewshift"].tobytes()) | dict(about)
    arrays["viewshift"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(packed := io.BytesIO(), **arrays | {k: f(arrays[k]) for k, f in changes.items()})
    file.write_bytes(packed.getvalue())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"about": {"format": 2}}, "format 2; this release reads format 1"),
        ({"about": {"kind": "shapes"}}, "not a scene file"),
        ({"about": {"unit": 0}}, "damaged scene: unit"),
        ({"faces": lambda faces: faces + 10**6}, "no vertex"),
        ({"faces": lambda faces: faces[1:]}, "not those that it lists"),
        ({"depth": lambda depth: depth[1:]}, "do not fit"),
        ({"layout": lambda layout: layout.astype(object)}, "not a readable scene"),
    ],
)
def test_a_damaged_scene_is_named(file, changes, cause):
    rewritten(file, **changes)
    with pytest.raises(InputError, match=cause):
        viewshift.load_scene(file)


def test_any_bytes_give_a_scene_or_one_error(file):
    data, rng = file.read_bytes(), np.random.default_rng(0)
    for trial in range(60):
        broken = bytearray(data[: rng.integers(len(data))] if trial % 2 else data)
        for at in rng.integers(len(broken) - 400 * (trial % 4 == 0), size=3 * (trial % 2 == 0)):
            broken[-at] ^= 0xFF
        file.write_bytes(broken)
        with pytest.raises(InputError, match=r"room\.scene"):
            viewshift.load_scene(file)


def test_a_file_that_unpacks_without_end_is_refused(file, monkeypatch):
    monkeypatch.setattr("viewshift.core.io.arrays.MAX_MEGABYTES", 20)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("more.npy", bytes(21 * 10**6))
    with pytest.raises(InputError, match="limit of 20 MB"):
        viewshift.load_scene(file)
