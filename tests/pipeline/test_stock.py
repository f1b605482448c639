import numpy as np
import pytest
import trimesh
from footage import room
from typer.testing import CliRunner

import viewshift
from viewshift import InputError
from viewshift.cli import app
from viewshift.core.geometry import pinhole
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.vocabulary import IDS
from viewshift.model.room.cues import Stance
from viewshift.model.room.examples import example
from viewshift.model.room.shapes import read_shapes
from viewshift.pipeline.scenes.plans import draw_plan
from viewshift.pipeline.scenes.room_views import SIDE, RoomView, views_of
from viewshift.pipeline.scenes.stock import read_stock
from viewshift.pipeline.scenes.tours import build_world
from viewshift.pipeline.scenes.world import Builder


@pytest.fixture
def folder(tmp_path):
    """A chair whose back is at -z, as glTF has it, and a finely divided ball."""
    seat = trimesh.creation.box(bounds=[[-0.25, 0, -0.25], [0.25, 0.45, 0.25]])
    back = trimesh.creation.box(bounds=[[-0.25, 0.45, -0.25], [0.25, 0.9, -0.2]])
    for name, mesh in (
        ("Chair/a.GLB", seat + back),
        ("plaything/b.obj", trimesh.creation.icosphere(4, 0.2)),
    ):
        (path := tmp_path / "meshes" / name).parent.mkdir(parents=True)
        mesh.export(path, path.suffix[1:].lower())
    (tmp_path / "meshes/Chair/notes.txt").write_text("mine")
    return tmp_path / "meshes"


def test_meshes_are_stood_up_faced_forward_and_simplified(folder):
    (chair,), (ball,) = read_stock(folder).values()
    assert chair.size == pytest.approx([0.5, 0.5, 0.9])
    assert chair.mesh.heights_at(0.1, -0.45).max() > chair.mesh.heights_at(0.1, 0.4).max() + 0.4
    assert len(ball.mesh.faces) <= 300 and ball.size == pytest.approx([0.4] * 3, abs=0.01)


def test_homes_are_furnished_from_the_stock(folder):
    worlds = [build_world(np.random.default_rng(seed), 0, folder) for seed in range(4)]
    things = [one for world in worlds for one in world.objects]
    assert {len(one.parts) == 1 for one in things if one.class_id == IDS["chair"]} == {True, False}
    assert IDS["plaything"] in {one.class_id for one in things}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("sopha/a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "did you mean sofa"),
        ("sofa/a.glb", b"not a mesh", "not a readable mesh"),
        ("sofa/a.obj", b"v 0 0 0\nv 200 0 0\nv 0 90 0\nf 1 2 3", "must be in metres"),
        ("a.obj", b"", "a subfolder for each class"),
    ],
)
def test_a_bad_stock_is_named(tmp_path, name, content, cause):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_stock(tmp_path)


def test_plans_are_not_only_boxes_and_rooms_never_overlap():
    plans = [draw_plan(Builder(np.random.default_rng(seed))) for seed in range(40)]
    assert {len(room.exterior.coords) - 1 for plan in plans for room in plan} >= {4, 5, 6}
    for plan in plans:
        assert all(a.is_valid and (a & b).area < 1e-9 for a in plan for b in plan if a is not b)


@pytest.mark.parametrize("seed", range(3))
def test_a_training_view_is_true_to_its_camera_boxes_and_walls(seed):
    rng = np.random.default_rng(seed)
    for made in views_of(build_world(rng, 0), rng, 3):
        view = RoomView.from_row(made.to_row())
        points = Stance(view.lens, *view.angles).directions() * view.depth[..., None]
        points, classes = points + np.array([0, 0, view.heights[0]]), view.classes[view.ids]
        assert np.abs(points[IS_GROUND[classes], 2]).max(initial=0) < 0.03
        reach = np.linalg.norm(view.boxes[:, 3:6], axis=1)[view.ids] / 2
        assert (np.linalg.norm(points - view.boxes[view.ids, :3], axis=2) < reach + 0.03).all()
        (layout, _, at), truth = example(view, rng)
        on_wall = (layout.ravel()[at] == IDS["wall"]) & ~truth["object"].astype(bool)
        rays = pinhole.rays((np.column_stack([at % SIDE, at // SIDE]) + 0.5) / SIDE, view.lens)
        beyond = truth["wall"] - truth["depth"] - np.log(np.linalg.norm(rays, axis=1))
        assert not on_wall.any() or abs(np.median(beyond[on_wall])) < 0.25


def test_a_room_network_is_trained_by_the_command_and_lifts(folder, tmp_path):
    arguments = f"pretrain {tmp_path}/out --network room --furniture {folder} --worlds 2 --steps 3"
    assert CliRunner().invoke(app, arguments.split(), catch_exceptions=False).exit_code == 0
    assert [s.name for s in read_shapes(tmp_path / "out/shapes.npz")[IDS["chair"]]] == [
        "Chair/a.GLB"
    ]
    ours, packaged = (
        viewshift.predict(room(), viewshift.move(right=0.2), checkpoint=one)
        for one in (tmp_path / "out/room.safetensors", None)
    )
    assert not ours.lacks and not np.allclose(ours.depth, packaged.depth)
