"""Camera files of other tools, as paths."""

import json

import numpy as np
import pytest
from footage import LENS, random_pose

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import invert, relative_pose
from viewshift.pipeline.sources.camera_files import read_path_cameras
from viewshift.pipeline.sources.realestate import read_cameras

POSES = np.array([random_pose(np.random.default_rng(seed)) for seed in range(5)])
OPENGL = np.linalg.inv(POSES) @ np.diag([1, -1, -1, 1])
TIMES = 157_323_991 + 33_367 * np.arange(5)


def table(times=TIMES, lens=LENS):
    return [[time, *lens, 0, 0, *pose[:3].ravel()] for time, pose in zip(times, POSES, strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        POSES[:, :3].reshape(-1, 12).tolist(),
        POSES[:, :3].tolist(),
        POSES.tolist(),
        {"camera_path": [{"camera_to_world": one.ravel().tolist(), "fov": 50} for one in OPENGL]},
        {"frames": [{"transform_matrix": one.tolist()} for one in OPENGL]},
    ],
)
@pytest.mark.parametrize("name", ["path.json", "path.txt"])
def test_json_of_each_tool_gives_the_same_poses(tmp_path, content, name):
    (tmp_path / name).write_text(json.dumps(content, indent=2), encoding="utf-8-sig")
    assert np.array(read_path_cameras(tmp_path / name)) == pytest.approx(POSES)


@pytest.mark.parametrize(
    "rows",
    [table([0] * 5), table(np.arange(5) / 30), table(lens=[500, 500, 320, 180]), table()[::-1]],
)
def test_a_path_needs_neither_real_times_nor_a_lens(tmp_path, rows):
    np.savetxt(tmp_path / "a.txt", rows, fmt="%g" if rows[0][0] < 1 else "%f")
    assert np.array(read_path_cameras(tmp_path / "a.txt")) == pytest.approx(POSES, abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"delimiter": ","}, {"fmt": "%.9f"}, {"comments": ""}])
def test_footage_cameras_from_numpy_savetxt(tmp_path, settings):
    np.savetxt(tmp_path / "a.txt", table(), header="https://youtu.be/abc", **settings)
    video, cameras = read_cameras(tmp_path / "a.txt")
    assert video == "abc" and [camera.time for camera in cameras] == TIMES.tolist()
    assert np.array([c.camera_from_world for c in cameras]) == pytest.approx(POSES, abs=1e-6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"frames": [{"transform_matrix": OPENGL[0].T.tolist()}]}, "last row is not 0 0 0 1"),
        ({"camera_path": [{"camera_to_world": OPENGL[0].T.ravel().tolist()}]}, "last row"),
        ([POSES[0].tolist(), [1, 2, 3]], "camera 2: a pose must be"),
        ({"camera_path": []}, "holds no cameras"),
    ],
)
def test_bad_json_cameras_are_named(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_path_cameras(tmp_path / "a.json")


def test_bare_matrices_in_text_are_refused_as_tools_disagree_on_their_direction(tmp_path):
    np.savetxt(tmp_path / "a.txt", POSES.reshape(-1, 16))
    with pytest.raises(InputError, match=r"line 1 has 16 values.*world-to-camera"):
        read_path_cameras(tmp_path / "a.txt")


@pytest.mark.parametrize("tool", ["all-at-time-zero", "motionctrl-json", "nerfstudio-path"])
def test_the_sample_paths_go_left(shared, tool):
    poses = read_path_cameras(next((shared / f"inputs/cameras-{tool}").glob("input.*")))
    expected = np.eye(4)
    expected[0, 3] = -0.4
    assert len(poses) == 9
    assert invert(relative_pose(poses[0], poses[-1])) == pytest.approx(expected, abs=1e-4)
