import json

import numpy as np
import pytest
from footage import room, run_stages, save, write_params
from typer.testing import CliRunner

from viewshift.apps.topview import kitti
from viewshift.apps.topview.generated import road_view
from viewshift.apps.topview.grids import ROAD, SIDEWALK, FrontView
from viewshift.apps.topview.networks import LayoutTopView
from viewshift.apps.topview.scoring import Tally, flat_ground
from viewshift.apps.topview.stages import train
from viewshift.cli import app
from viewshift.core.errors import InputError
from viewshift.core.io.images import read_ids, stretch_nearest
from viewshift.core.labels import cityscapes
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.training.stream import spread_rows

TO_CITYSCAPES = np.zeros(151, np.uint8)
for number, ade in reversed(cityscapes.ADE_IDS.items()):
    TO_CITYSCAPES[ade] = number


@pytest.fixture(scope="module")
def roads():
    return [road_view(seed=99, number=number) for number in range(12)]


def scored(views, predict):
    tally = Tally()
    for view in views:
        tally.add(view, predict)
    return tally.summary()


def test_generated_grids_agree_with_their_views_and_the_model_finds_hidden_ground(roads):
    flat, model = scored(roads, flat_ground), scored(roads, LayoutTopView.load().predict)
    assert flat["road"]["free"] > 0.65 and flat["road"]["hidden"] == 0
    assert scored([view.mirrored() for view in roads], flat_ground)["road"][
        "free"
    ] == pytest.approx(flat["road"]["free"], abs=0.01)
    assert (
        model["road"]["hidden"] > 0.4 and model["sidewalk"]["free"] > flat["sidewalk"]["free"] + 0.1
    )


def test_flat_ground_scores_as_published_on_kitti(shared):
    views = [sample.read(None) for sample in kitti.find_samples(shared / "kitti_bev")[0]]
    scores = scored(views, flat_ground)
    assert [scores[kind]["free"] for kind in ("road", "sidewalk")] == pytest.approx(
        [0.861, 0.517], abs=1e-3
    )


def write_monolayout(folder, views):
    for number, view in enumerate(views):
        drive = folder / f"sequences/{number % 3:02d}"
        save(drive / f"image_2/{number:06d}.png", view.image)
        save(
            drive / f"semantic/{number:06d}.png",
            stretch_nearest(TO_CITYSCAPES[view.layout], 375, 1242),
        )
        marks = stretch_nearest(view.grid == SIDEWALK, 128, 128)
        save(drive / f"sidewalk_128/{number:06d}.png", marks.astype(np.uint8) * 255)
    save(drive / "sidewalk_128/000099.png", marks)


def test_the_stages_go_from_roads_and_monolayouts_folders_to_a_report(roads, tmp_path, monkeypatch):
    write_monolayout(tmp_path / "kitti", roads[:6])
    (tmp_path / "val.txt").write_bytes(
        b"\xef\xbb\xbf01/sidewalk_128/000001.png\r\n\r\n01\\sidewalk_128\\000004.png"
    )
    small = {"roads": 60, "steps": 2, "tuning_steps": 2, "batch": 2, "width": 16, "validations": 1}
    small |= {"encoder": "test_resnet", "source": "kitti", "test_list": "val.txt"}
    write_params(tmp_path, {f"topview.{name}": value for name, value in small.items()})
    monkeypatch.chdir(tmp_path)
    run_stages(tmp_path, "roads kitti")
    tested = [
        FrontView.from_row(row) for row in spread_rows(tmp_path / "data/kitti/viewshift/fold0")
    ]
    assert [view.name for view in tested] == ["sequences/01/000001", "sequences/01/000004"]
    assert tested[0].labelled == [SIDEWALK] and not (tested[0].grid == ROAD).any()
    assert "000099" in (tmp_path / "data/kitti/viewshift/_skipped.json").read_text()
    for name in ("topview", "monolayout"):
        train.main(name)
    run_stages(tmp_path, "topview_evaluate")
    scores = json.loads((tmp_path / "reports/topview/metrics.json").read_text())
    assert scores["road"]["model"]["free"] is None
    assert all(0 <= scores["sidewalk"][name]["per_image"] <= 1 for name in ("model", "monolayout"))
    with pytest.raises(InputError, match="has neither"):
        kitti.find_samples(tmp_path / "reports")


def top_view(folder, name, layout, *options):
    command = ["topview", str(save(folder / f"{name}.png", layout)), "--out", str(folder / name)]
    assert CliRunner().invoke(app, [*command, *options], catch_exceptions=False).exit_code == 0
    return read_ids(folder / name / "labels.png"), json.loads(
        (folder / name / "topview.json").read_text()
    )


def test_the_command_reads_cityscapes_ids_unasked(roads, tmp_path):
    layout = stretch_nearest(roads[0].layout, 128, 420)
    ours, about = top_view(tmp_path, "ade", layout, "--fov", "81")
    theirs, _ = top_view(tmp_path, "cityscapes", TO_CITYSCAPES[layout], "--fov", "81")
    assert about["kind"] == "street" and (ours == theirs).all()
    assert ours[-20, len(ours) // 2] == IDS["road"]


def test_a_rooms_plan_has_the_sofa_to_the_left_and_nearer_than_the_painting(tmp_path):
    plan, about = top_view(tmp_path, "room", room())
    (sofa_row, sofa_column), (row, column) = (
        np.argwhere(plan == IDS[n]).mean(0) for n in ("sofa", "painting")
    )
    assert sofa_column < about["camera"][0] < column and row < sofa_row < about["camera"][1]
    assert (plan == IDS["floor"]).mean() > 0.1 and not (plan == IDS["ceiling"]).any()
