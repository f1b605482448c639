"""`predict` with a checkpoint of the paper's model. Untrained, it moves objects as a plane does."""

import numpy as np
import pytest
from footage import room, save
from typer.testing import CliRunner

import viewshift
from viewshift import Edit, InputError, move
from viewshift.cli import app
from viewshift.core.labels.vocabulary import IDS
from viewshift.model.checkpoint import save_model
from viewshift.model.config import ModelConfig
from viewshift.model.training.phases import starting_model

POSES = [np.eye(4), move(yaw=8)]


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "model.safetensors"
    save_model(starting_model(ModelConfig(width=32, order_net=False), 0), path)
    return path


def centre(view, name):
    return np.argwhere(view == IDS[name]).mean(axis=0)[::-1]


def test_objects_move_and_keep_their_ids(checkpoint):
    views = viewshift.predict(room(), POSES, checkpoint=checkpoint)
    assert (views.layouts[0] == room()).mean() > 0.97 and views.lacks == ("depth", "invented")
    assert centre(views.layouts[1], "sofa")[0] < centre(room(), "sofa")[0] - 5
    (sofa,) = np.unique(views.instances[views.layouts == IDS["sofa"]])
    assert sofa and ((views.instances == sofa) == (views.layouts == IDS["sofa"])).all()


def test_edits_in_any_view_reach_every_view(checkpoint):
    plain = viewshift.predict(room(), POSES, checkpoint=checkpoint).layouts
    edits = [
        Edit(action="delete", name="painting"),
        Edit(action="relabel", view=1, at=tuple(centre(plain[1], "sofa")), to="bed"),
        Edit(action="add", to="mirror", box=(70, 20, 100, 50)),
    ]
    for view in viewshift.predict(room(), POSES, checkpoint=checkpoint, edits=edits).layouts:
        names = {name for name in ("painting", "sofa", "bed", "mirror") if IDS[name] in view}
        assert names == {"bed", "mirror"}
    beyond = Edit(action="add", view=0, to="mirror", box=(100, 20, 120, 50))
    with pytest.raises(InputError, match="only the input's frame"):
        viewshift.predict(room(), [move(yaw=70)], checkpoint=checkpoint, edits=[beyond])


def test_no_file_is_written_for_what_it_cannot_give(checkpoint, tmp_path):
    arguments = ["predict", str(save(tmp_path / "map.png", room())), "--path", "yaw=5"]
    arguments += ["--out", str(tmp_path / "out")]
    for extra in ([], ["--checkpoint", str(checkpoint)]):
        assert CliRunner().invoke(app, arguments + extra).exit_code == 0
    written = {path.parent.name for path in tmp_path.glob("out/*/*.png")}
    assert written == {"labels", "colours", "instances"}


@pytest.mark.parametrize(
    "layout",
    [np.zeros((9, 9), int), np.ones((1, 1), int), np.arange(900).reshape(10, 90) % 150],
    ids=["nothing", "one pixel", "900 objects"],
)
def test_any_map_and_any_move_give_a_view(checkpoint, layout):
    poses = [move(yaw=180), move(forward=1), move(right=30)]
    views = viewshift.predict(layout, poses, checkpoint=checkpoint)
    assert views.layouts.shape == (3, *layout.shape) and np.isin(views.layouts, layout).all()
