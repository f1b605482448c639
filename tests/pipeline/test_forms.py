"""Videos, chunks, COLMAP, bare footage and pair lists."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from footage import (
    camera_text,
    numbered_frames,
    random_pose,
    room,
    run_stages,
    save,
    shifted,
    texture,
    write_chunk,
    write_colmap,
    write_nerfstudio,
    write_params,
    write_realestate,
    write_video,
    write_video_clip,
)

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.io.images import read_ids
from viewshift.core.labels.regions import split_objects
from viewshift.core.labels.vocabulary import IDS
from viewshift.outputs.export import export
from viewshift.pipeline.annotation.config import TrackConfig
from viewshift.pipeline.annotation.depth import depth_of_clip
from viewshift.pipeline.annotation.reading import Reading
from viewshift.pipeline.annotation.tables import Objects
from viewshift.pipeline.annotation.tracking import track_clip
from viewshift.pipeline.sources import colmap, index
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index
from viewshift.pipeline.sources.pair_lists import read_pair_list

STILL = [np.eye(4)] * 3
EVERY_FRAME = DataConfig(max_frame_rate=1000)
GIVEN = {"segment.model": "given", "depth.model": "given"}
ANNOTATE = "index segmenter depth_net segment depth clean track"


def clips(folder):
    entries = build_index(folder, EVERY_FRAME)
    return {e.clip: e.read(folder) for e in entries if e.status != "refused"}


def frame_numbers(clip):
    return [round((image.mean() + 0.5) / 2) for image in clip.images()]


def with_times(times):
    head, row = camera_text(STILL[:1], "abc").splitlines()
    return "\n".join([head, *(f"{time} {row.partition(' ')[2]}" for time in times)])


@pytest.mark.parametrize("name", ["abc.mp4", "A tour [abc].MP4", "abc.mkv", "clip.mp4"])
def test_a_whole_video_is_matched_by_time_and_one_past_its_end_is_missing(tmp_path, name):
    write_video(tmp_path / "videos" / name, numbered_frames(120))
    (tmp_path / "clip.txt").write_text(with_times([33367, 67733, 3003000, 4004000]))
    (tmp_path / "later.txt").write_text(with_times([3336000, 3670000]))
    found = clips(tmp_path)
    assert frame_numbers(found["clip"]) == [1, 2, 90] and found["clip"].missing == ("4004000",)
    if name != "clip.mp4":
        assert frame_numbers(found["later"]) == [100, 110] and len(found) == 2


def test_a_cut_video_is_matched_by_row_and_one_of_another_length_is_refused(tmp_path):
    write_video_clip(tmp_path, STILL * 4, frames=12)
    assert frame_numbers(clips(tmp_path)["clip"]) == [*range(12)]
    write_video_clip(tmp_path, STILL * 4, frames=6)
    with pytest.raises(InputError, match="6 frames for 12 camera rows"):
        clips(tmp_path)


def test_a_chunks_damaged_frame_is_named(tmp_path):
    write_chunk(tmp_path, STILL, cut_short=1)
    (entry,) = build_index(tmp_path, DataConfig())
    assert (entry.rows, entry.reason, entry.video) == ([0, 2], "1 damaged (500000.jpg)", "video")
    assert len([*entry.read(tmp_path).images()]) == 2


def test_a_chunk_that_holds_code_is_refused_unrun(tmp_path):
    class Makes:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save([Makes()], tmp_path / "a.torch")
    with pytest.raises(InputError, match="not a pixelSplat chunk"):
        clips(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "My model\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace(" ", "\t").replace("view\t", "view "),
    ],
)
def test_colmap_text_as_people_save_it(tmp_path, as_saved):
    write_colmap(tmp_path, [shifted(x=i) for i in range(3)], "SIMPLE_RADIAL 128 128 64 64 64 -0.1")
    for path in (tmp_path / "sparse/0").iterdir():
        path.write_bytes(as_saved(path.read_text()).encode())
    (clip,) = clips(tmp_path).values()
    assert [frame.camera_from_world[0, 3] for frame in clip.frames] == [0, 1, 2]
    assert clip.frames[0].distortion[:2] == (-0.1, 0)


# In its own process, as importing pycolmap takes over the signal handlers.
WRITE_RIG = """
import json, sys, numpy as np, pycolmap as p
model, rig = p.Reconstruction(), p.Rig(rig_id=1)
for number in (1, 2):
    lens = [64, 32, 64, 64, -0.1 * number, 0, 0, 0]
    model.add_camera(p.Camera(camera_id=number, model="OPENCV", width=128, height=128, params=lens))
rig.add_ref_sensor(model.cameras[1].sensor_id)
first, second = (p.Rigid3d(np.array(pose)[:3]) for pose in json.loads(sys.argv[2]))
rig.add_sensor(model.cameras[2].sensor_id, second * first.inverse())
model.add_rig(rig)
frame = p.Frame(frame_id=1, rig_id=1, rig_from_world=first)
images = [
    p.Image(name=f"vue é {n}.png", keypoints=np.ones((3, 2)), camera_id=n, image_id=n)
    for n in (1, 2)
]
for image in images:
    image.frame_id = 1
    frame.add_data_id(image.data_id)
model.add_frame(frame)
for image in images:
    model.add_image(image)
model.add_point3D(np.ones(3), p.Track([p.TrackElement(n, 0) for n in (1, 2)]))
model.write_binary(sys.argv[1])
"""
RIG_POSES = np.array([random_pose(np.random.default_rng(seed)) for seed in (1, 2)])


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    (folder / "sparse").mkdir()
    for number in (1, 2):
        save(folder / f"images/vue é {number}.png", texture(number, 128, 128))
    arguments = [folder / "sparse", json.dumps(RIG_POSES.tolist())]
    subprocess.run([sys.executable, "-c", WRITE_RIG, *arguments], check=True)
    (folder / "sparse/points3D.bin").write_text("never read")
    return folder


def test_a_binary_model_of_a_rig_as_pycolmap_writes_it(rig):
    (clip,) = clips(rig).values()
    assert np.array([f.camera_from_world for f in clip.frames]) == pytest.approx(RIG_POSES)
    assert [frame.distortion[0] for frame in clip.frames] == [-0.1, -0.2]
    assert clip.frames[1].intrinsics == pytest.approx([0.5, 0.25, 0.5, 0.5])
    assert "pycolmap" not in sys.modules


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("cameras.bin", lambda data: data[:-1]),
        ("images.bin", lambda data: b""),
        ("images.bin", lambda data: data[:75]),  # Inside a name.
        ("images.bin", lambda data: data[:-1]),
        ("images.bin", lambda data: b"\1" + data[1:]),  # Too few images.
        ("images.bin", lambda data: data.replace(b"png\0\3\0\0\0", b"png\0\3\0\0\x40")),
    ],
)
def test_a_damaged_binary_model_is_one_quiet_error(rig, tmp_path, capfd, name, damage):
    model = shutil.copytree(rig / "sparse", tmp_path / "sparse")
    (model / name).write_bytes(damage((model / name).read_bytes()))
    with pytest.raises(InputError, match="sparse/ is damaged"):
        colmap.read_clip("rig", model / "images.bin", rig / "images", 2)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("camera", "cause"),
    [
        ("OPENCV_FISHEYE 128.0 128.0 64 64 64 64 0 0 0 0", "fisheye"),
        ("PINHOLE 128 128 64 64", "damaged: a record is cut short"),
    ],
)
def test_a_bad_colmap_camera_is_refused(tmp_path, camera, cause):
    write_colmap(tmp_path, STILL, camera)
    with pytest.raises(InputError, match=cause):
        clips(tmp_path)


def relative_poses(frames):
    poses = np.array(
        [pinhole.relative_pose(frames[0].camera_from_world, f.camera_from_world) for f in frames]
    )
    poses[:, :3, 3] /= np.abs(poses[:, :3, 3]).max()
    return poses


def assert_same(first, second, key):
    ours, theirs = ({key(frame): at for at, frame in enumerate(c.frames)} for c in (first, second))
    shared = sorted(ours.keys() & theirs.keys())
    a, b = ([c.frames[at[one]] for one in shared] for c, at in ((first, ours), (second, theirs)))
    assert len(shared) > 10 and relative_poses(a) == pytest.approx(relative_poses(b), abs=2e-3)
    assert a[0].intrinsics == pytest.approx(b[0].intrinsics, abs=1e-3)
    means = [next(c.images([at[shared[5]]])).mean() for c, at in ((first, ours), (second, theirs))]
    assert means[0] == pytest.approx(means[1], abs=2)


def test_the_real_clips_agree_in_every_form(shared, tmp_path):
    folders = clips(shared / "re10k")
    others = clips(shared / "re10k_forms")
    assert len(others) == 3
    for name in others.keys() & folders.keys():
        assert_same(others[name], folders[name], lambda frame: frame.time)
    for model in ("text", "sparse"):
        for part in (model, "images"):
            shutil.copytree(shared / "colmap_room" / part, tmp_path / model / part)
        (sparse,), (transforms,) = (
            clips(f).values() for f in (tmp_path / model, shared / "colmap_room")
        )
        assert_same(sparse, transforms, lambda frame: frame.picture.name)


def views_of(clip, size):
    reading = Reading(clip, DataConfig().carry)
    (maps,) = reading.ask(lambda batch: [texture(0, size, size)] * len(batch))
    return depth_of_clip(reading, size, maps)


def test_tracks_end_at_a_cut_in_a_bare_video_and_not_in_a_quick_pan(tmp_path):
    scenes = [np.dstack([texture(seed, 144, 600)] * 3) // (1 + seed) for seed in (0, 1)]
    scenes[0][:, 200:] //= 2
    starts = [(0, 0), (0, 2), (0, 4), (0, 90), (0, 92), (0, 94), (1, 0), (1, 2), (1, 4)]
    frames = [scenes[scene][:, left : left + 256].copy() for scene, left in starts]
    video = write_video(tmp_path / "holiday.mp4", frames, rate=5)
    (clip,) = clips(video).values()
    views = views_of(clip, 64)
    assert [view.shot for view in views] == [0] * 6 + [1] * 3 and views[0].status == "relative"
    objects = [Objects(room(64, 64), split_objects(room(64, 64)))] * len(views)
    ids = [{*frame.instances.ravel()} for frame in track_clip(objects, views, TrackConfig())]
    assert ids[0] == ids[5] and ids[6] == ids[8] and not ids[5] & ids[6]


@pytest.mark.parametrize(("steps", "through"), [(2, None), (9, None), (3, 0), (6, 255)])
def test_no_shot_reaches_into_a_fade(tmp_path, steps, through):
    scenes, frames = [np.dstack([texture(seed, 144, 400)] * 3) for seed in (0, 1)], []
    for number, share in enumerate(np.clip(np.arange(-3, steps + 4) / steps, 0, 1)):
        first, second = (scene[:, 4 * number :][:, :256] for scene in scenes)
        weights = (
            np.array([1 - share, share])
            if through is None
            else np.maximum([1 - 2 * share, 2 * share - 1], 0)
        )
        frames.append(
            weights[0] * first + weights[1] * second + (1 - weights.sum()) * (through or 0)
        )
    video = write_video(tmp_path / "a.mp4", [frame.astype(np.uint8) for frame in frames], rate=5)
    (clip,) = clips(video).values()
    views = views_of(clip, 32)
    shots = [view.shot for view in views]
    assert all(shots.count(shot) == 1 for shot in shots[4:-4])
    assert shots[0] == shots[2] < shots[-3] == shots[-1]


def test_bare_images_are_annotated_and_exported_but_pairs_need_cameras(tmp_path, monkeypatch):
    for number in (1, 2, 10):
        save(tmp_path / f"mine/images/{number}.JPG", texture(0, 96, 128))
        save(tmp_path / f"mine/labels/{number}.png", room())
        save(tmp_path / f"mine/depth/{number}.png", np.full((96, 128), 2000, np.uint16))
    write_params(tmp_path, GIVEN | {"data.source": "mine"})
    run_stages(tmp_path, ANNOTATE)
    with pytest.raises(InputError, match="pairs need cameras"):
        run_stages(tmp_path, "pairs")
    monkeypatch.chdir(tmp_path)
    out = tmp_path / "out"
    assert export(out) == 1
    coco = json.loads((out / "coco.json").read_text())
    assert [(out / image["file_name"]).is_file() for image in coco["images"]] == [True] * 3
    assert (read_ids(out / "images/labels/000003.png") == room()).mean() > 0.98
    sofas = [one for one in coco["annotations"] if one["category_id"] == IDS["sofa"]]
    runs = sofas[0]["segmentation"]["counts"]
    mask = np.repeat(np.arange(len(runs)) % 2, runs).reshape(128, 96).T
    assert (mask == (read_ids(out / "images/labels/000001.png") == IDS["sofa"])).all()
    rows, columns = np.nonzero(mask)
    box = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    mot = np.loadtxt(out / "images/gt/gt.txt", delimiter=",")
    expected = [[n, sofas[0]["track_id"], box[0] + 1, box[1] + 1, *box[2:]] for n in (1, 2, 3)]
    assert (
        sofas[0]["bbox"] == box and mot[mot[:, 1] == sofas[0]["track_id"], :6].tolist() == expected
    )
    assert "3 frames of 1 clips" in (out / "README.md").read_text()
    with pytest.raises(InputError, match="not empty"):
        export(out)


def test_both_pair_lists_are_read_as_people_save_them(tmp_path):
    flash3d = "\ufeffclip source targets\r\na\t1 6 11 11\r\n\r\nb, 4, 2\r\n"
    pixelsplat = {"a": {"context": [1, 9], "target": [2, 8]}, "b": None}
    (tmp_path / "f").write_bytes(flash3d.encode())
    (tmp_path / "p").write_text(json.dumps(pixelsplat), encoding="utf-8-sig")
    assert read_pair_list(tmp_path / "f") == {"a": [(1, 6), (1, 11)], "b": [(4, 2)]}
    assert read_pair_list(tmp_path / "p") == {"a": [(1, 2), (9, 8)], "b": []}
    (tmp_path / "f").write_text("a 1 2\nb 1 x")
    with pytest.raises(InputError, match="line 2"):
        read_pair_list(tmp_path / "f")


@pytest.mark.parametrize("row", ["Infinity", "NaN", "-1", "2.5", "true", "1e30"])
def test_a_listed_row_that_is_no_row_names_its_clip(tmp_path, row):
    (tmp_path / "p").write_text(f'{{"a": null, "b": {{"context": [{row}, 9], "target": [3]}}}}')
    with pytest.raises(InputError, match="p, clip b: "):
        read_pair_list(tmp_path / "p")


def test_the_test_split_is_exactly_the_listed_pairs_and_the_rest_are_counted(annotated, tmp_path):
    views = {"context": [0, 5], "target": [0, 1]}
    (tmp_path / "list.json").write_text(json.dumps({"tour00001": views, "gone": views, "no": None}))
    source = str(annotated / "data/scenes/tours")
    settings = {"data.source": source, "data.pair_list": "list.json", "data.max_frame_rate": 1.5}
    write_params(tmp_path, GIVEN | settings)
    run_stages(tmp_path, ANNOTATE + " pairs")
    test = pd.read_parquet(tmp_path / "data/pairs/test")
    assert test[["clip", "source_row", "target_row"]].to_numpy().tolist() == [["tour00001", 0, 1]]
    account = json.loads((tmp_path / "data/index/pair_list.json").read_text())
    assert (account["clips_absent"], account["clips_null"]) == (["gone"], ["no"])
    assert (account["pairs_listed"], account["pairs_of_one_frame"]) == (4, 2)
    (tmp_path / "list.json").write_text(json.dumps({"tour00001": views | {"target": [40]}}))
    with pytest.raises(InputError, match="none of its pairs"):
        run_stages(tmp_path, "index")


def test_the_index_reads_again_only_what_has_changed(tmp_path, monkeypatch):
    source, journal, read, real = tmp_path / "source", tmp_path / "journal", [], index.examine
    for name in "abcd":
        write_realestate(source, name, STILL)
    before = build_index(source, DataConfig(), journal=journal)
    monkeypatch.setattr(index, "examine", lambda s, at, *r: read.append(at.name) or real(s, at, *r))
    assert build_index(source, DataConfig(), journal=journal) == before and not read
    save(source / "frames/b/500000.jpg", texture(9))
    journal.write_bytes(journal.read_bytes()[:-9])
    after = build_index(source, DataConfig(), journal=journal)
    assert read == ["b", "d"]
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True, True]


@pytest.mark.parametrize("images", ["../images", "images_0.5", "a/b/c/d/e"])
def test_a_frame_overwritten_anywhere_is_noticed_and_never_read_as_the_old(tmp_path, images):
    source, journal = tmp_path / "source", tmp_path / "journal"
    write_nerfstudio(source / "scan", STILL)
    cameras, folder = source / "scan/transforms.json", source / "scan" / images
    folder.parent.mkdir(parents=True, exist_ok=True)
    (source / "scan/images").rename(folder)
    cameras.write_text(cameras.read_text().replace("images/", f"{images}/"))
    (before,) = build_index(source, DataConfig(), journal=journal)
    save(folder / "1.png", texture(9, 128, 128))
    with pytest.raises(InputError, match="changed or gone since the index"):
        before.read(source)
    (after,) = build_index(source, DataConfig(), journal=journal)
    assert after.fingerprint != before.fingerprint and len(after.read(source).frames) == 3
