import json

import numpy as np
import pytest
from footage import (
    LENS,
    camera_text,
    random_pose,
    save,
    shifted,
    write_chunk,
    write_colmap,
    write_nerfstudio,
    write_realestate,
    write_video_clip,
)

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.io.images import read_labels
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index
from viewshift.pipeline.sources.realestate import read_cameras
from viewshift.pipeline.sources.splits import assign_splits

STILL = [np.eye(4)] * 3
FORMS = {
    "realestate": lambda folder, poses: write_realestate(folder, "clip", poses),
    "nerfstudio": write_nerfstudio,
    "chunk": write_chunk,
    "colmap": write_colmap,
    "cut video": write_video_clip,
}


def only_clip(folder, **settings):
    (entry,) = build_index(folder, DataConfig(**settings))
    return entry, entry.read(folder)


@pytest.mark.parametrize("form", FORMS)
def test_a_camera_that_moves_right_sees_content_move_left(tmp_path, form):
    FORMS[form](tmp_path, [np.eye(4), shifted(x=-0.5)])
    source, target = only_clip(tmp_path)[1].frames
    pose = pinhole.relative_pose(source.camera_from_world, target.camera_from_world)
    landed = pinhole.reproject(np.full((128, 128), 2.0), source.intrinsics, target.intrinsics, pose)
    assert (landed[..., 0] - pinhole.pixel_centres(128, 128)[..., 0]) * 128 == pytest.approx(-16)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(3))
def test_any_poses_are_read_back_in_order(tmp_path, form, seed):
    rng = np.random.default_rng(seed)
    poses = [random_pose(rng) for _ in range(12)]
    FORMS[form](tmp_path, poses)
    frames = only_clip(tmp_path)[1].frames
    assert np.array([f.camera_from_world for f in frames]) == pytest.approx(
        np.array(poses), abs=1e-6
    )
    assert frames[0].intrinsics == pytest.approx(LENS)


def rows_changed(change):
    return lambda text: text.split("\n", 1)[0] + "\n" + change(text.split("\n", 1)[1])


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ", "),
        lambda text: text.replace("\n", "\n\n  \n"),
        lambda text: "Kitchen tour, take 2\n" + text.rstrip(),
        rows_changed(lambda rows: rows.replace(" ", ";").replace(".", ",")),
        rows_changed(lambda rows: "\n".join(rows.splitlines()[::-1])),
    ],
)
def test_camera_files_as_people_save_them(tmp_path, as_saved):
    poses = [shifted(x=0.25 * i) for i in range(3)]
    (tmp_path / "a.txt").write_bytes(as_saved(camera_text(poses, "abc")).encode())
    video, cameras = read_cameras(tmp_path / "a.txt")
    assert video == "abc"
    assert [(c.time, c.camera_from_world[0, 3]) for c in cameras] == [
        (500000, 0),
        (1000000, 0.25),
        (1500000, 0.5),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n1000000 0.500000000", "\n1000000", "line 3 has 18 values"),
        ("\n1000000", "\n1E+06", "line 3: the time"),
        ("\n1000000", "\n500000", "stands twice"),
        ("\n1000000 0.500000000", "\n1000000 320", "if they are pixels"),
        ("\n1000000 0.500000000", "\n1000000 nan", "line 3"),
        (" 1.000000000", " 2.000000000", "not a rotation"),
    ],
)
def test_a_bad_camera_row_is_named(tmp_path, old, new, cause):
    (tmp_path / "a.txt").write_text(camera_text(STILL).replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_cameras(tmp_path / "a.txt")


def test_the_index_names_what_it_leaves_out(tmp_path):
    for name in ("whole", "holed", "bare", "broken"):
        write_realestate(tmp_path, name, [np.eye(4)] * 4)
    frames = tmp_path / "frames"
    (frames / "whole" / "500000.jpg").rename(frames / "whole" / "500000.JPG")
    (frames / "whole" / "._1000000.jpg").write_text("from a Mac")
    (frames / "holed" / "500000.jpg").unlink()
    cut = frames / "holed" / "1000000.jpg"
    cut.write_bytes(cut.read_bytes()[:900])
    (frames / "bare").rename(frames / "other")
    (tmp_path / "cameras" / "broken.txt").write_text("nothing here")
    found = {entry.clip: entry for entry in build_index(tmp_path, DataConfig())}
    assert (found["whole"].status, found["whole"].rows) == ("usable", [0, 1, 2, 3])
    assert (found["holed"].status, found["holed"].rows) == ("partial", [2, 3])
    assert found["holed"].reason == "1 missing (500000); 1 damaged (1000000.jpg)"
    assert found["bare"].status == found["broken"].status == "refused"
    assert (
        "no folder of frames" in found["bare"].reason and "no camera rows" in found["broken"].reason
    )


def test_a_source_with_nothing_usable_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds neither"):
        build_index(tmp_path, DataConfig())
    write_nerfstudio(tmp_path, STILL, camera_model="OPENCV_FISHEYE")
    with pytest.raises(InputError, match="fisheye"):
        build_index(tmp_path, DataConfig())


def test_dense_footage_is_thinned_and_keeps_its_row_numbers(tmp_path):
    write_realestate(tmp_path, "clip", [np.eye(4)] * 12, step=33_367)
    entry, _ = only_clip(tmp_path)
    assert (entry.rows, entry.thinned) == ([0, 5, 10], 9)


def test_the_fingerprint_follows_content_and_not_place(tmp_path):
    for name in "ab":
        write_realestate(tmp_path / name, "clip", STILL)
    before = only_clip(tmp_path / "a")[0].fingerprint
    assert only_clip(tmp_path / "b")[0].fingerprint == before
    save(tmp_path / "a" / "frames" / "clip" / "500000.jpg", np.zeros((72, 128), np.uint8))
    assert only_clip(tmp_path / "a")[0].fingerprint != before


def test_transforms_from_windows_and_blender(tmp_path):
    write_nerfstudio(tmp_path, STILL)
    frames = json.loads((tmp_path / "transforms.json").read_text())["frames"]
    for frame in frames:
        frame["file_path"] = ".\\" + frame["file_path"].replace("/", "\\").removesuffix(".png")
    text = json.dumps({"camera_angle_x": np.pi / 2, "frames": frames})
    (tmp_path / "transforms.json").write_text(text, encoding="utf-8-sig")
    frames = only_clip(tmp_path, frame_rate=2)[1].frames
    assert [frame.time for frame in frames] == [0, 500_000, 1_000_000]
    assert frames[0].intrinsics == pytest.approx(LENS)


def test_distortion_is_removed(tmp_path):
    write_nerfstudio(tmp_path, STILL, k1=-0.2)
    dot = np.zeros((128, 128), np.uint8)
    # A ray at x/z = 0.75 appears at 0.75 * (1 - 0.2 * 0.75^2) = 0.666, so in column 106.
    dot[63:65, 106] = 255
    save(tmp_path / "images" / "0.png", dot)
    assert next(only_clip(tmp_path)[1].images())[64, :, 0].argmax() in (111, 112)


def test_a_label_out_of_range_names_the_file_and_the_value(tmp_path):
    with pytest.raises(InputError, match=r"map\.png holds the label 200"):
        read_labels(save(tmp_path / "map.png", np.full((4, 4), 200, np.uint8)))


def split(videos, folders=None, **settings):
    return assign_splits(videos, folders or dict.fromkeys(videos), DataConfig(**settings))


def test_splits_keep_videos_whole_and_do_not_move_when_clips_come():
    videos = {f"clip{i}": f"video{i // 2}" for i in range(2000)}
    every, some = split(videos), split(dict(list(videos.items())[:300]))
    assert some.items() <= every.items()
    assert all(every[f"clip{i}"] == every[f"clip{i + 1}"] for i in range(0, 2000, 2))
    assert [*every.values()].count("test") / 2000 == pytest.approx(
        DataConfig().test_share, abs=0.03
    )


@pytest.mark.parametrize("seed", range(60))
def test_small_sources_fill_what_splits_they_can(seed):
    for count in (1, 2, 3):
        videos = {f"{seed}-{i}": f"{seed}-{i}" for i in range(count)}
        assert {*split(videos).values()} == {*["train", "test", "val"][:count]}


def test_folders_and_names_decide_and_a_shared_video_is_held_out():
    videos = {"a": "1", "b": "1", "c": "2", "d": "3"}
    folders = {"a": "train", "b": "test", "c": "train", "d": "train"}
    assert split(videos, folders, val_clips=["d"]) == {
        "a": "test",
        "b": "test",
        "c": "train",
        "d": "val",
    }
    with pytest.raises(InputError, match=r"data\.test_clips.*nope"):
        split(videos, test_clips=["nope"])


@pytest.mark.parametrize(
    ("folder", "clips"), [("re10k", 19), ("replica", 4), ("redkitchen", 1), ("colmap_room", 1)]
)
def test_the_real_samples_are_usable(shared, folder, clips):
    assert [entry.status for entry in build_index(shared / folder, DataConfig())] == [
        "usable"
    ] * clips
