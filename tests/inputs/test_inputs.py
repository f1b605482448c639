import numpy as np
import pytest
from footage import camera_text, shifted, write_nerfstudio

from viewshift import InputError, camera_path, move
from viewshift.core.geometry import pinhole
from viewshift.scene.edit_text import parse_edit


@pytest.mark.parametrize(
    ("name", "shift"),
    [("right", (-1, 0)), ("up", (0, 1)), ("yaw", (-1, 0)), ("pitch", (0, 1)), ("orbit", (0, 0))],
)
def test_moves_go_the_way_that_their_names_say(name, shift):
    ahead = pinhole.transform(np.array([0, 0, 1.0]), move(**{name: 0.5}))
    assert tuple(np.sign(ahead[:2].round(9))) == shift


def test_orbit_goes_right_and_dolly_forward():
    assert pinhole.invert(camera_path("orbit")[-1])[0, 3] > 0
    poses = camera_path("Dolly", amount=0.4, frames=5)
    assert -poses[:, 2, 3] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_moves_and_keyframes_typed_or_in_a_file(tmp_path):
    assert camera_path("forward=0.2,yaw=10") == pytest.approx(move(forward=0.2, yaw=10)[None])
    (tmp_path / "keys.txt").write_bytes(
        b"\xef\xbb\xbfOut and back\r\n\r\nYaw = 20\tright=0,5\r\nyaw=0 # home\r\n"
    )
    for path in ("yaw=20 right=0.5; yaw=0", tmp_path / "keys.txt"):
        poses = camera_path(path, frames=5)
        assert poses[::2] == pytest.approx(
            np.array([np.eye(4), move(yaw=20, right=0.5), np.eye(4)])
        )


def test_camera_files_start_at_the_input_and_take_its_scale(tmp_path):
    cameras = [shifted(x=5 - 2 * i, y=3) for i in range(3)]
    (tmp_path / "a.txt").write_text(camera_text(cameras))
    write_nerfstudio(tmp_path, cameras)
    for name in ("a.txt", "transforms.json"):
        assert camera_path(tmp_path / name, scene_depth=8)[-1] == pytest.approx(shifted(x=-0.5))
        assert camera_path(tmp_path / name, amount=0.4, frames=5)[1] == pytest.approx(
            shifted(x=-0.1)
        )


@pytest.mark.parametrize("text", ["dolli", "jaw=3", "yaw=ten", "yaw=1 yaw=2", "yaw=1e999"])
def test_a_bad_path_is_refused(text):
    with pytest.raises(InputError, match="--path"):
        camera_path(text)


def test_edits_as_text():
    edit = parse_edit("move name=coffee table by=40, -5 view=3")
    assert (edit.name, edit.by, edit.view) == ("coffee table", (40, -5), 3)
    with pytest.raises(InputError, match="resize needs exactly one of scale"):
        parse_edit("resize id=3")
