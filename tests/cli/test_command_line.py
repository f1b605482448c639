import json
import subprocess
import sys

import av
import numpy as np
import pytest
from footage import ROOT, room, save, texture
from PIL import Image
from tiny_networks import tiny_perception

from viewshift import cli
from viewshift.core.labels.vocabulary import IDS, PALETTE


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs in this process, and returns the exit status or the error's text."""
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "map.png", room(75, 101))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["viewshift", *arguments])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code

    return run


def predict(frames=3, file="map.png"):
    return ["predict", file, "--path", "pan", "--frames", str(frames), "--out", "out"]


def read(path):
    return np.array(Image.open(path))


def test_predict_writes_every_output_at_the_inputs_size(command, tmp_path):
    assert command(*predict(), "--edit", "relabel name=sofa to=bed") == 0
    out, expected = (
        tmp_path / "out",
        np.where(room(75, 101) == IDS["sofa"], IDS["bed"], room(75, 101)),
    )
    assert (read(out / "labels/0000.png") == expected).all()
    assert (read(out / "colours/0002.png") == PALETTE[read(out / "labels/0002.png")]).all()
    assert np.median(read(out / "depth/0000.png")) == pytest.approx(1000, rel=0.03)
    assert (
        read(out / "invented/0002.png")[:, -1].all() and not read(out / "invented/0000.png").any()
    )
    cameras = json.loads((out / "cameras.json").read_text())
    assert np.shape(cameras["poses"]) == (3, 4, 4)
    assert cameras["objects"][str(read(out / "instances/0000.png")[55, 30])] == "bed"
    with av.open(str(out / "preview.mp4")) as video:
        assert len(list(video.decode(video=0))) == 3


def test_a_rerun_replaces_its_own_files_and_no_others(command, tmp_path):
    out = tmp_path / "out"
    assert command(*predict(3)) == 0
    (out / "labels/notes.txt").write_text("mine")
    assert command(*predict(2)) == 0
    assert sorted(path.name for path in (out / "labels").iterdir()) == [
        "0000.png",
        "0001.png",
        "notes.txt",
    ]
    assert "is in the way" in command(*predict(2, "out/labels/0001.png"))
    retouched = save(out / "labels/0001.png", room()).read_bytes()
    assert "0001.png is in the way" in command(*predict(2))
    assert (out / "labels/0001.png").read_bytes() == retouched and (
        out / "labels/0000.png"
    ).exists()


def test_bad_input_is_one_line_and_costs_no_earlier_output(command, tmp_path):
    assert command(*predict()) == 0
    (tmp_path / "text.png").write_text("not a picture")
    for arguments, cause in (
        (predict(file="text.png"), "not a readable image"),
        (predict(file="absent.png"), "absent.png"),
        ([*predict(), "--edit", "delete name=bed"], "shows no bed"),
        ([*predict(), "--fov", "200"], "field of view"),
        (["example", "map.png"], "exists"),
    ):
        message = command(*arguments)
        assert message.startswith("error: ") and cause in message and "\n" not in message
    assert (tmp_path / "out/labels/0002.png").exists()


def test_a_photo_goes_through_networks_in_folders(command, tmp_path):
    tiny_perception(tmp_path)
    save(tmp_path / "photo.jpg", np.dstack([texture(seed) for seed in range(3)]))
    assert command(*predict(file="photo.jpg"), "--segmenter", "labels", "--depth-net", "depth") == 0
    layout = read(tmp_path / "out/labels/0000.png")
    assert layout.shape == (72, 128) and {*np.unique(layout)} <= {IDS["sea"], IDS["sky"]}


def test_help_and_the_light_stages_do_not_import_torch():
    modules = [
        "cli",
        *(f"stages.{name}" for name in ("scenes", "index", "clean", "track", "pairs")),
    ]
    code = (
        "".join(f"import viewshift.{name};" for name in modules)
        + "import sys; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_pretrained_weights_can_be_used_at_once(command):
    assert command("pretrain", "weights", "--worlds", "2", "--steps", "2") == 0
    assert command(*predict(), "--checkpoint", "weights/lifted.safetensors") == 0
    assert "not empty" in command("pretrain", "weights")
