"""Footage without cameras: what is solved is right, and the rest is named."""

import re
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from footage import flat_view, room, run_stages, save, shifted, tour, write_params, write_video

from viewshift.core.geometry.pinhole import invert, relative_pose, turn_degrees
from viewshift.core.io import png
from viewshift.core.labels.regions import split_objects
from viewshift.outputs.export import export
from viewshift.pipeline.annotation.config import TrackConfig
from viewshift.pipeline.annotation.fusion import voters
from viewshift.pipeline.annotation.tables import Objects
from viewshift.pipeline.annotation.tracking import track_clip
from viewshift.pipeline.solving import shot_by_shot
from viewshift.pipeline.solving.checks import Piece, fault_of
from viewshift.pipeline.solving.comparing import a_second_apart, disagreement
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.discovery import discover
from viewshift.pipeline.sources.index import read_index
from viewshift.pipeline.sources.splits import assign_splits
from viewshift.workspace import solving

tour = cache(tour)
GIVEN = {"segment.model": "given", "depth.model": "given", "data.source": "mine"}


def solve(video):
    (location,) = discover(video)
    return shot_by_shot.solve_clip(location.read(video, 3))


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A folder of frames: a walk, a camera that only turns, another walk, and a glimpse."""
    folder = tmp_path_factory.mktemp("edited")
    shots = [tour(0, 7), tour(2, 6, travel=0), tour(1, 7), tour(3, 3)]
    frames, views = ([one for shot in shots for one in shot[part]] for part in (0, 1))
    for number, (frame, view) in enumerate(zip(frames, views, strict=True)):
        save(folder / f"mine/images/{number}.png", frame)
        save(folder / f"mine/labels/{number}.png", view.labels)
        (folder / "mine/depth").mkdir(exist_ok=True)
        (folder / f"mine/depth/{number}.png").write_bytes(png.encode_depth(view.depth))
    write_params(folder, GIVEN | {"pairs.per_clip": 400})
    run_stages(folder, "index segmenter depth_net segment depth clean track pairs")
    return folder, views


def test_each_shot_is_a_world_of_its_own_or_is_named_with_the_reason(edited):
    (entry,) = read_index(edited[0] / "data/index/clips.parquet")
    assert entry.solved and entry.worlds == [0] * 7 + [-1] * 6 + [1] * 7 + [-1] * 3
    assert re.fullmatch(
        r".* 7.png to 12.png: no parallax.* 20.png to 22.png: too short.*", entry.reason
    )
    assert "pycolmap" not in sys.modules


def test_every_pair_has_the_true_move_in_median_depths(edited):
    folder, views = edited
    pairs = pd.read_parquet(folder / "data/pairs/train")
    assert {*pairs.source_row} == {*range(7), *range(13, 20)}
    for pair in pairs.itertuples():
        source, target = views[pair.source_row], views[pair.target_row]
        unit = np.median(source.depth)
        true = relative_pose(source.camera_from_world, target.camera_from_world, unit)
        pose = np.vstack([pair.pose.reshape(3, 4), [0, 0, 0, 1]])
        assert turn_degrees(pose @ invert(true)) < 0.6
        assert np.linalg.norm((pose - true)[:3, 3]) < 0.15 * np.linalg.norm(true[:3, 3])
        assert pair.intrinsics == pytest.approx(source.intrinsics, rel=0.05)


def test_solved_cameras_are_exported(edited, monkeypatch, tmp_path):
    folder, views = edited
    monkeypatch.chdir(folder)
    export(tmp_path)
    cameras = pd.read_csv(tmp_path / "images/cameras.csv")
    assert cameras.groupby("world").frame.agg(list).tolist() == [[*range(1, 8)], [*range(14, 21)]]
    poses = [np.vstack([m.reshape(3, 4), [0, 0, 0, 1]]) for m in cameras.loc[:6, "r11":].values]
    turn, heading = disagreement(poses, [view.camera_from_world for view in views], [(0, 6)])
    card = (tmp_path / "README.md").read_text()
    assert turn < 0.6 and heading < 3 and "solved, for 14 frames" in card and "no parallax" in card


def test_a_clip_is_solved_once_and_only_if_asked(edited, monkeypatch):
    index = edited[0] / "data/index/clips.parquet"
    before = index.read_bytes()
    monkeypatch.setattr(solving, "solve_clip", None)
    write_params(edited[0], {"data.solve": False})
    run_stages(edited[0], "index")
    assert not read_index(index)[0].solved
    write_params(edited[0], {"data.solve": True})
    run_stages(edited[0], "index")
    assert index.read_bytes() == before


def test_a_long_shot_is_solved_in_parts_of_bounded_length(tmp_path, monkeypatch):
    lengths = []

    def reconstruct(greys):
        lengths.append(len([*greys]))
        return [], ["no luck"] * lengths[-1]

    monkeypatch.setattr(shot_by_shot, "reconstruct", reconstruct)
    solution = solve(write_video(tmp_path / "a.mp4", [tour(0, 7)[0][0][:48, :64]] * 210, rate=5))
    assert lengths == [70] * 3 and solution.reason == "no cameras for 0.0 s to 41.8 s: no luck"


def test_a_cut_that_was_missed_still_parts_two_worlds(tmp_path, monkeypatch):
    monkeypatch.setattr(shot_by_shot, "number_shots", lambda frames, *_: [0] * len(frames))
    frames = tour(0, 7)[0] + tour(1, 7)[0]
    assert solve(write_video(tmp_path / "a.mp4", frames, rate=3)).worlds == [0] * 7 + [1] * 7


def test_a_zoom_is_not_taken_for_a_walk(tmp_path):
    solution = solve(write_video(tmp_path / "a.mp4", tour(0, 7, zoom=1.4)[0], rate=3))
    assert not solution.cameras and solution.reason.endswith("the lens zooms")


def test_a_video_with_wide_pixels_gets_its_true_lens(tmp_path):
    frames, views = tour(0, 7)
    with av.open(str(tmp_path / "a.mp4"), "w") as video:
        stream = video.add_stream("h264", rate=3, width=288, height=216, options={"crf": "1"})
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        for frame in frames:
            narrow = cv2.resize(frame, (288, 216), interpolation=cv2.INTER_AREA)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(narrow, "rgb24")))
        video.mux(stream.encode())
    assert solve(tmp_path / "a.mp4").cameras[:4] == pytest.approx(views[0].intrinsics, rel=0.05)


SIDEWAYS, SLANTED = ([shifted(x=i, z=slant * i).tolist() for i in range(5)] for slant in (0, 0.2))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"focal": 9}, "absurd lens"),
        ({"lens_doubt": np.nan}, "turns too little"),
        ({"parallax_degrees": 1}, "no parallax"),
        ({"error_pixels": 2}, "no cameras fit"),
        ({"distorting": (0.2, SLANTED)}, "distorted"),
    ],
)
def test_what_the_mapper_calls_solved_is_checked(change, fault):
    times = [i * 500_000 for i in range(5)]
    good = Piece([*range(5)], SIDEWAYS, 0.5, 0.01, 0.4, 5, (0.2, SIDEWAYS), (0.01, SLANTED))
    assert a_second_apart(times) == [(0, 2), (1, 3), (2, 4)] and fault_of(good, times) is None
    assert fault in fault_of(replace(good, **change), times)


def test_between_worlds_no_frame_votes_and_tracks_go_on_by_their_boxes():
    views = [flat_view(index, shifted(x=index // 4 * 0.9)) for index in range(8)]
    views[4:] = [replace(view, camera=replace(view.camera, world=1)) for view in views[4:]]
    assert voters(views, 3, seconds=9) == [0] and voters(views, 4, seconds=9) == [7]
    objects = [Objects(room(64, 64), split_objects(room(64, 64)))] * len(views)
    first, *_, last = track_clip(objects, views, TrackConfig())
    assert (first.instances == last.instances).all()


def test_videos_that_give_no_pairs_fill_no_split():
    videos = {name: name for name in "abcdefg"}
    splits = assign_splits(videos, dict.fromkeys(videos), DataConfig(), unsolved="defg")
    assert {splits[name] for name in "abc"} == {"train", "val", "test"}
