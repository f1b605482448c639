"""One video, scan or place is in one split, and no clip moves another."""

import json
import os
import shutil

import numpy as np
import pytest
from footage import (
    camera_text,
    numbered_frames,
    save,
    shifted,
    texture,
    write_chunk,
    write_colmap,
    write_nerfstudio,
    write_realestate,
    write_video,
)

from viewshift.core.io.digest import digest
from viewshift.pipeline.sources.addresses import video_name
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.discovery import discover
from viewshift.pipeline.sources.index import build_index, write_index
from viewshift.pipeline.sources.realestate import read_cameras

STILL = [np.eye(4)] * 2
THIRDS = DataConfig(val_share=0.33, test_share=0.33)


def splits(folder, config=THIRDS):
    return {e.cameras or e.frames: e.split for e in build_index(folder, config) if e.split}


def to_read(folder):
    return [(at.cameras, at.frames) for at in discover(folder) if at.form != "stray"]


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        (
            "a-B_c",
            [
                "www.youtube.com/watch?v=a-B_c",
                "HTTP://M.YOUTUBE.COM/watch?feature=share&v=a-B_c&t=5s",
                '"youtu.be/a-B_c?si=x",,,',
                "# https://www.youtube-nocookie.com/embed/a-B_c",
                "Source: youtube.com/shorts/a-B_c",
            ],
        ),
        (
            digest("https://vimeo.com/12"),
            ["vimeo.com/12", "http://www.Vimeo.com/12/", "https://vimeo.com/12?utm_source=a#t=3"],
        ),
        (None, ["Kitchen, take 1/2", "# made with https://example.org/tool"]),
    ],
)
def test_every_spelling_of_an_address_is_one_video(tmp_path, name, spellings):
    for spelling in spellings:
        (tmp_path / "a.txt").write_text(spelling + "\n" + camera_text(STILL).split("\n", 1)[1])
        assert read_cameras(tmp_path / "a.txt")[0] == name, spelling


def test_a_version_in_an_address_is_no_youtube_id():
    assert video_name("https://a.org/1.mp4?v=2") != video_name("https://a.org/3.mp4?v=2")


def test_split_folders_in_any_spelling_are_held_out(tmp_path):
    folders = {"training": "train", "valid": "val", "Validation": "val", "testing": "test"}
    for folder in folders:
        write_realestate(tmp_path / folder, f"of-{folder}", STILL)
    assert {path.split("/")[0]: split for path, split in splits(tmp_path).items()} == folders


def test_clips_with_old_clips_names_move_none(tmp_path):
    for number in range(7):
        write_nerfstudio(tmp_path / f"old/room{number}", STILL)
    before = splits(tmp_path)
    assert len({*before.values()}) == 3
    for number in range(7):
        write_nerfstudio(tmp_path / f"new/room{number}", STILL * 2)
    assert before.items() < splits(tmp_path).items()
    held_out = splits(tmp_path, DataConfig(test_clips=["room3"]))
    assert held_out["old/room3/transforms.json"] == "test"


def test_namesakes_in_split_folders_stay_apart_but_a_copy_is_held_out(tmp_path):
    for folder, frames in {"train/a": 2, "test/a": 3, "train/b": 4, "test/b": 4}.items():
        write_nerfstudio(tmp_path / folder, STILL[:1] * frames)
    found = splits(tmp_path, DataConfig(val_share=0))
    assert [path for path in found if found[path] == "train"] == ["train/a/transforms.json"]


def test_one_place_in_many_forms_is_one_video(tmp_path):
    write_nerfstudio(tmp_path / "scans/loft/nerfstudio", STILL)
    write_nerfstudio(tmp_path / "scans/loft/iphone", STILL)
    write_video(tmp_path / "scans/loft/video.mp4", numbered_frames(9))
    write_video(tmp_path / "A tour [loft].mp4", numbered_frames(9))
    for number in range(2):
        save(tmp_path / f"scans/loft/rgb/{number}.png", texture(number))
    write_chunk(tmp_path, STILL, key="dl3dv_loft", url="1K")
    assert [entry.video for entry in build_index(tmp_path, THIRDS)] == ["loft"] * 6


@pytest.mark.parametrize("dense", ["room/dense", "room/dense/0", "room/mvs", "room_undistorted"])
def test_a_dense_workspace_is_no_second_clip(tmp_path, dense):
    write_colmap(tmp_path / "room", STILL)
    write_colmap(tmp_path / dense, STILL)
    (tmp_path / dense / "stereo").mkdir()
    assert to_read(tmp_path) == [("room/sparse/0/images.txt", "room/images")]


@pytest.mark.parametrize("with_input", [False, True])
def test_a_splatting_folder_uses_its_undistorted_model(tmp_path, with_input):
    write_colmap(tmp_path / "room", STILL)
    write_colmap(tmp_path / "room/distorted", STILL * 2)
    shutil.move(
        tmp_path / "room/distorted/images", tmp_path / "room" / ("input" if with_input else "x")
    )
    assert to_read(tmp_path) == [("room/sparse/0/images.txt", "room/images")]


def test_the_largest_model_is_read_and_the_others_are_named(tmp_path):
    write_colmap(tmp_path, STILL)
    (tmp_path / "sparse").rename(tmp_path / "small")
    write_colmap(tmp_path, [shifted(x=i) for i in range(4)])
    (tmp_path / "sparse/0").rename(tmp_path / "sparse/1")
    (tmp_path / "small/0").rename(tmp_path / "sparse/0")
    found = {
        entry.cameras: (len(entry.rows), entry.reason) for entry in build_index(tmp_path, THIRDS)
    }
    assert found == {
        "sparse/0/images.txt": (0, "sparse/1/images.txt is read in its place"),
        "sparse/1/images.txt": (4, ""),
    }


def test_images_that_a_transforms_file_names_from_afar_are_one_clip(tmp_path):
    write_colmap(tmp_path / "room", STILL)
    (tmp_path / "room/ngp").mkdir()
    frames = [{"file_path": f"../images/view {number}.png"} for number in range(2)]
    (tmp_path / "room/ngp/transforms.json").write_text(json.dumps({"frames": frames}))
    assert to_read(tmp_path) == [("room/ngp/transforms.json", "room/images")]
    assert {at.place for at in discover(tmp_path) if at.form != "stray"} == {"room"}


def test_notes_and_lists_beside_footage_are_not_its_cameras(tmp_path):
    write_video(tmp_path / "own/walk.mp4", numbered_frames(9))
    write_nerfstudio(tmp_path / "own/scan", STILL)
    write_realestate(tmp_path / "set/train", "clip", STILL)
    for note in ("own/walk", "own/scan", "set/train"):
        (tmp_path / f"{note}.txt").write_text("https://youtu.be/abc\nFilmed 2024 05 01\n")
    for folder, clips in (("own", ["scan", "walk"]), ("set", ["clip"])):
        entries = build_index(tmp_path / folder, THIRDS)
        assert [(entry.clip, entry.status) for entry in entries] == [(c, "usable") for c in clips]


def test_a_name_that_is_not_utf8_is_refused_by_name(tmp_path):
    for name in ("room", os.fsdecode(b"caf\xe9")):
        write_nerfstudio(tmp_path / name, STILL)
    bad, good = entries = build_index(tmp_path, THIRDS)
    write_index(entries, tmp_path / "clips.parquet")
    assert bad.clip.startswith("caf") and "not UTF-8" in bad.reason and good.status == "usable"
