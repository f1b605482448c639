import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from footage import on_the_cpu, save, stop_once_at
from typer.testing import CliRunner

from viewshift.apps.factored import coding, meshes
from viewshift.apps.factored.averages import ClassAverages
from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.generated import write_home
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.apps.factored.records import from_row
from viewshift.apps.factored.scoring import Detections, errors, medians
from viewshift.apps.factored.training import FactoredLesson
from viewshift.cli import app
from viewshift.core.labels.colours import linear_light
from viewshift.core.labels.vocabulary import IDS, NAMES, PALETTE
from viewshift.core.training.stream import spread_rows
from viewshift.core.training.trainer import Trainer


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    for number in (3, 4):
        write_home(folder, 99, number)
    return [from_row(row) for row in spread_rows(folder / "train")]


def test_a_true_factored_scene_draws_its_own_layout_also_when_mirrored(pictures):
    scenes = [one for _, scene in pictures[::3] for one in (scene, scene.mirrored())]
    drawn = [meshes.layout_from(s, s.intrinsics, np.eye(4), s.layout.shape) for s in scenes]
    assert np.mean(np.array(drawn) == [scene.layout for scene in scenes]) > 0.9


def test_poses_survive_their_coding(pictures):
    for scene in (scene for _, scene in pictures if len(scene.things)):
        things, up = scene.things, scene.things.rotations[0, :, 2]
        place = (things.boxes, scene.intrinsics)
        codes = coding.encode_translations(things.translations, *place)
        assert coding.decode_translations(codes, *place) == pytest.approx(
            things.translations, abs=1e-5
        )
        turns = coding.encode_turns(things.rotations, up)
        assert coding.decode_turns(turns, up) == pytest.approx(things.rotations, abs=1e-5)


def test_average_precision_names_the_threshold_that_fails(pictures):
    truth, perfect, large, twice = pictures[0][1].things, Detections(), Detections(), Detections()
    count = len(truth)
    perfect.add(truth, np.ones(count), truth)
    large.add(replace(truth, sizes=2 * truth.sizes), np.ones(count), truth)
    twice.add(truth.select(np.zeros(2, int)), np.ones(2), truth)
    assert {*perfect.summary().values()} == {1} and twice.summary()["all"] == 1 / count
    assert [name for name, value in large.summary().items() if value] == ["without_scale"]


def test_the_packaged_weights_beat_a_class_average_on_new_homes(pictures):
    model, found = Factored3D.load(), {"model": [], "average": []}
    for image, scene in pictures:
        given = (scene.things.classes, scene.things.boxes)
        ours = model.predict(Query(image, scene.layout, scene.intrinsics, *given))[0].things
        for name, things in (
            ("model", ours),
            ("average", model.averages.predict(*given, scene.intrinsics)),
        ):
            found[name].append(errors(things, scene.things).diagonal().T)
    ours, theirs = (medians(np.concatenate(rows)) for rows in found.values())
    assert all(ours[key] < 0.7 * theirs[key] for key in ("rotation_degrees", "translation_metres"))


def test_the_full_network_has_the_supplements_sizes(pictures):
    image, scene = pictures[0]
    model = Factored3D(64, ClassAverages(1))
    found, _ = model.predict(Query.with_own_boxes(image, scene.layout, scene.intrinsics))
    assert found.room_depth.shape == (64, 128) and found.things.voxels.shape[1:] == (32, 32, 32)
    assert sum(weights.numel() for weights in model.coarse.parameters()) == pytest.approx(
        11.2e6, rel=0.01
    )


@pytest.mark.parametrize("bare", [False, True])
def test_the_command_writes_one_named_mesh_for_each_object(pictures, tmp_path, bare):
    image, scene = pictures[0]
    layout = np.full_like(scene.layout, IDS["wall"]) if bare else scene.layout
    command = [
        "factor",
        save(tmp_path / "a.JPG", image),
        "--layout",
        save(tmp_path / "a.png", layout),
    ]
    result = CliRunner().invoke(
        app, [*map(str, command), "--out", str(tmp_path)], catch_exceptions=False
    )
    assert result.exit_code == 0 and (tmp_path / "figure.png").is_file()
    parts, objects = (
        trimesh.load(tmp_path / "scene.glb").geometry,
        json.loads((tmp_path / "objects.json").read_text())["objects"],
    )
    assert {*parts} == {"room", *(one["name"] for one in objects)} and bool(objects) != bare
    for one in objects:
        assert one["class"] in {NAMES[i] for i in np.unique(layout)}
        assert parts[one["name"]].volume > 0 and parts[one["name"]].centroid[2] < 0
    assert parts["room"].face_normals[:, 2].mean() > 0
    if not bare:
        colours, wanted = (
            parts["room"].visual.vertex_colors,
            255 * linear_light(PALETTE[IDS["floor"]]),
        )
        floor = parts["room"].vertices[(np.abs(colours[:, :3] - wanted) < 1).all(axis=1)]
        slopes = np.linalg.lstsq(np.insert(floor[:, ::2], 2, 1, axis=1), floor[:, 1])[0]
        assert np.abs(slopes[:2]).max() < 0.02 and abs(np.median(floor[:, 1])) < 0.02


@on_the_cpu
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    """Its convolutions keep channels last in memory, and so must Adam's state when it is loaded."""
    write_home(tmp_path, 99, 0)
    config = FactoredConfig(steps=4, batch=2, width=8, validations=1)

    def weights(state):
        lesson = FactoredLesson(config, tmp_path)
        Trainer(lesson, config).fit(state)
        return lesson.model.state_dict()

    unbroken, steps = weights(None), stop_once_at(2, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        weights(tmp_path / "state")
    resumed = weights(tmp_path / "state")
    assert steps == [0, 1, 2, 2, 3] and all(unbroken[k].equal(resumed[k]) for k in unbroken)
