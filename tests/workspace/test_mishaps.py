"""Failed clips, damaged files, odd names and Ctrl-C."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from footage import ROOT, run_stages, stop_once_at, write_params

from viewshift import cli
from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest_folder
from viewshift.core.runtime.resuming import kept_array
from viewshift.core.training.stream import Share, spread_rows, stream_rows
from viewshift.outputs import export as exporting
from viewshift.stages import track
from viewshift.workspace.running import run
from viewshift.workspace.stamps import STAMPS, stamp, write_stamps


@pytest.fixture
def work(annotated, tmp_path):
    shutil.copytree(annotated, tmp_path, dirs_exist_ok=True)
    with chdir(tmp_path):
        yield tmp_path


def cut_short(path, share=0.5):
    os.truncate(path, int(share * path.stat().st_size))


def fail_one_clip(work, monkeypatch, error):
    """Its cache entry goes, and making that again raises `error`."""
    min(work.glob(".viewshift-cache/track/*/*")).unlink()

    def fail(*_):
        raise error

    monkeypatch.setattr(track, "track_clip", fail)


@pytest.mark.parametrize("heals", [True, False])
def test_a_failed_clip_leaves_its_stage_out_of_date_once(work, monkeypatch, heals):
    def check_then_track():
        """Whether DVC would take the result for up to date, and the number of skipped clips."""
        write_stamps({"track": stamp("track")}, STAMPS)
        checked = STAMPS.read_text()
        run_stages(work, "track")
        skipped = json.loads((work / "data/track/_skipped.json").read_text())
        assert len(STAMPS.read_text()) == len(checked)
        return STAMPS.read_text() == checked, len(skipped)

    STAMPS.parent.mkdir(exist_ok=True)
    fail_one_clip(work, monkeypatch, InputError("its disk is away"))
    assert check_then_track() == (False, 1)
    if heals:
        monkeypatch.undo()
    assert check_then_track() == (True, 0 if heals else 1)


@pytest.mark.parametrize("kind", [ValueError, TypeError])
def test_a_fault_of_ours_skips_no_clip(work, monkeypatch, kind):
    fail_one_clip(work, monkeypatch, kind("our slip"))
    with pytest.raises((RuntimeError, TypeError), match="our slip"):
        run_stages(work, "track")


def test_a_cache_entry_that_was_cut_short_is_made_again(annotated, work, capsys):
    for share, path in zip((0, 0.9), work.glob(".viewshift-cache/track/*/*"), strict=False):
        cut_short(path, share)
    run_stages(work, "track")
    assert "2 clips to do" in capsys.readouterr().out
    assert digest_folder(work / "data/track") == digest_folder(annotated / "data/track")


@pytest.mark.parametrize("damage", ["cut", "zeroed"])
def test_a_damaged_table_is_named_and_blames_no_clip(work, damage):
    shutil.rmtree(work / ".viewshift-cache/track")
    table, shard = (min(work.glob(f"data/{at}/*.parquet")) for at in ("clean/*", "pairs/train"))
    for path in (table, shard):
        if damage == "cut":
            cut_short(path)
        else:
            path.write_bytes(b"PAR1" + bytes(60) + path.read_bytes()[64:])
    with pytest.raises(InputError, match=f"{table.name} is damaged"):
        run_stages(work, "track")
    for read in (spread_rows, lambda folder: stream_rows(folder, Share(0, 2))):
        with pytest.raises(InputError, match=f"{shard.name} is damaged"):
            next(row for row in read(shard.parent) if row is None)


def test_a_training_state_that_was_cut_short_is_one_error(work, monkeypatch):
    stop_once_at(1, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        run_stages(work, "order")
    (state,) = work.glob(".viewshift-cache/order/*/state")
    for share in (0.5, 0):
        cut_short(state, share)
        with pytest.raises(InputError, match=f"{state} is damaged"):
            run_stages(work, "order")
    state.unlink()
    run_stages(work, "order")
    assert (work / "data/order/order.safetensors").is_file()


def test_ctrl_c_is_one_line_from_commands_and_stages(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    def interrupt_compiled_code():
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(exporting, "export", interrupt)
    monkeypatch.setattr(sys, "argv", ["viewshift", "export", "out"])
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", None)
    for start in (cli.main, lambda: run(interrupt), lambda: run(interrupt_compiled_code)):
        with pytest.raises(SystemExit, match="130"):
            start()
        assert capsys.readouterr().err.strip() == "stopped by Ctrl-C"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_latin_1_name_works_or_is_one_error(work, monkeypatch, capsys):
    name = os.fsdecode("café".encode("latin-1"))
    monkeypatch.setattr(sys, "argv", ["viewshift", "export", name, "--split", "test"])
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main()
    assert "Wrote" in capsys.readouterr().out and (work / name / "coco.json").is_file()
    (work / name / "data").symlink_to(work / "data")
    monkeypatch.setattr(sys, "argv", ["viewshift", "export", "out"])
    with chdir(name), pytest.raises(SystemExit, match=r"caf\\xe9 is not UTF-8; rename"):
        cli.main()


def test_export_shortens_long_names_and_gives_mot_its_one_class(annotated, tmp_path):
    names = ["客厅" * 35 + end for end in "一二"]
    tours = annotated / "data/scenes/tours"
    clip = min(tours.rglob("*.txt")).stem
    for path in tours.rglob(f"{clip}*"):
        for name in names if path.suffix != ".json" else ():
            copy = tmp_path / "source" / path.relative_to(tours).with_stem(name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
    shutil.copy(annotated / "params.yaml", tmp_path)
    write_params(tmp_path, {"data.source": "source", "data.size": 64})
    run_stages(tmp_path, "index segmenter depth_net segment depth clean track")
    out = tmp_path / "out"
    with chdir(tmp_path):
        assert exporting.export(out) == 2
    coco = json.loads((out / "coco.json").read_text())
    assert {image["clip"] for image in coco["images"]} == {*names}
    assert all((out / image["file_name"]).is_file() for image in coco["images"])
    folder = out / coco["images"][0]["file_name"].partition("/")[0]
    mot, tracks = (
        np.loadtxt(folder / "gt/gt.txt", delimiter=","),
        pd.read_csv(folder / "tracks.csv"),
    )
    assert {*mot[:, 7]} == {1} and {*mot[:, 1]} == {*tracks.track}
    classes = {(one["track_id"], one["category_id"]) for one in coco["annotations"]}
    assert {*zip(tracks.track, tracks.class_id, strict=True)} <= classes


@pytest.mark.parametrize("share", [0, 0.05, 0.9])
def test_a_kept_array_that_was_cut_short_is_made_again(tmp_path, share):
    kept_array(tmp_path / "a.npy", lambda: np.zeros(100))
    cut_short(tmp_path / "a.npy", share)
    assert kept_array(tmp_path / "a.npy", lambda: np.ones(100)).sum() == 100


def test_ctrl_c_while_a_stage_imports_is_one_line(tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise KeyboardInterrupt")
    command = [sys.executable, "-m", "viewshift.stages.track"]
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert result.returncode and result.stderr == "stopped by Ctrl-C\n"
