"""Frames come out as their cameras, or a player, show them."""

import json
from fractions import Fraction

import av
import numpy as np
import pytest
import torch
from footage import (
    camera_text,
    numbered_frames,
    random_pose,
    save,
    texture,
    write_chunk,
    write_colmap,
    write_nerfstudio,
    write_realestate,
    write_video,
    write_video_clip,
)
from PIL import ExifTags, Image, ImageOps

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import invert, project, rays, transform
from viewshift.core.io.images import read_depth
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index

STILL = [np.eye(4)] * 2


def only_clip(folder):
    (entry,) = build_index(folder, DataConfig(max_frame_rate=1000))
    return entry.read(folder)


def dot(row, column, height=128, width=128):
    image = np.zeros((height, width), np.uint8)
    image[row, column] = 255
    return image


def brightest(image):
    row, column = np.unravel_index(image[..., 0].argmax(), image.shape[:2])
    return (np.array([column, row]) + 0.5) / image.shape[1::-1]


def save_turned(path, pixels, orientation):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    Image.fromarray(pixels).save(path, exif=exif)


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_posed_photo_is_turned_upright_with_its_camera(tmp_path, orientation):
    pose, lens = (
        random_pose(np.random.default_rng(0)),
        np.array([80, 70, 60, 30]) / [128, 64, 128, 64],
    )
    write_nerfstudio(tmp_path, [pose] * 2, h=64, fl_x=80, fl_y=70, cx=60, cy=30)
    for number in range(2):
        save_turned(tmp_path / f"images/{number}.png", dot(10, 100, 64), orientation)
    with Image.open(tmp_path / "images/0.png") as stored:
        shown = np.array(ImageOps.exif_transpose(stored))
    save(tmp_path / "labels/0.png", dot(10, 100, 64) // 255)
    save(tmp_path / "labels/1.png", (dot(10, 100, 64) if orientation == 3 else shown) // 255)
    clip = only_clip(tmp_path)
    image, frame = next(clip.images()), clip.frames[0]
    assert (image[..., 0] == shown).all()
    point = transform(rays(np.array([100.5 / 128, 10.5 / 64]), lens) * 2, invert(pose))
    seen = project(transform(point, frame.camera_from_world), frame.intrinsics)
    assert seen[:2] == pytest.approx(brightest(image))
    for labels in (frame.read_truth("labels", 128) for frame in clip.frames):
        assert brightest(labels[..., None]) == pytest.approx(seen[:2], abs=0.005)


def test_cameras_of_the_upright_photo_stay_and_another_shape_is_refused(tmp_path):
    write_nerfstudio(tmp_path, STILL, w=64, cx=32)
    with pytest.raises(InputError, match=r"0\.png is 128x128, but its camera is 0\.50 times"):
        only_clip(tmp_path)
    for number in range(2):
        save_turned(tmp_path / f"images/{number}.png", dot(10, 100, 64), 6)
    clip = only_clip(tmp_path)
    assert (next(clip.images())[..., 0] == np.rot90(dot(10, 100, 64), -1)).all()
    assert clip.frames[0].camera_from_world == pytest.approx(np.eye(4))


def test_wide_frames_of_a_tall_lens_are_refused(tmp_path):
    write_realestate(tmp_path / "photos", "clip", STILL)
    write_video_clip(tmp_path / "video", STILL)
    for path in tmp_path.rglob("clip.txt"):
        path.write_text(camera_text(STILL, lens=[0.89, 0.5, 0.5, 0.5]))
    for form in ("photos", "video"):
        with pytest.raises(InputError, match="cropped or turned"):
            next(only_clip(tmp_path / form).images())


@pytest.mark.parametrize(
    "lens",
    [
        "FOV 128 128 64 64 64 64 1.2",
        "SIMPLE_DIVISION 128 128 64 64 64 -0.25",
        {"distortion_params": [-0.2, 0, 0, 0, 0, 0]},
        {"distortion_params": [0, 0, 0, 0, 0, -0.05]},
        {"k1": -0.15, "k4": -0.33},
    ],
)
def test_each_lens_is_undistorted(tmp_path, lens):
    """Each shows a ray at x/z = 0.75 at about 0.665, which is in column 106."""
    if isinstance(lens, str):
        write_colmap(tmp_path, STILL, lens)
    else:
        write_nerfstudio(tmp_path, STILL, **lens)
    save(min((tmp_path / "images").iterdir()), dot(slice(63, 65), 106))
    assert next(only_clip(tmp_path).images())[64, :116, 0].argmax() in (111, 112)


@pytest.mark.parametrize("write", [write_colmap, write_nerfstudio])
def test_the_largest_resized_copy_stands_in_for_absent_images(tmp_path, write):
    write(tmp_path, STILL)
    for path in [*(tmp_path / "images").iterdir()]:
        for factor in (4, 16):
            save(
                tmp_path / f"images_{factor}" / path.name, texture(0, 128 // factor, 128 // factor)
            )
        path.unlink()
    clip = only_clip(tmp_path)
    assert next(clip.images()).shape == (32, 32, 3)
    assert clip.frames[0].intrinsics == pytest.approx([0.5] * 4)


def test_blenders_three_files_are_one_clip_with_depth_arrays(tmp_path):
    for part, depth in (("train", np.float32(2.5)), ("test", np.uint16(2500))):
        save(tmp_path / f"lego/{part}/r_0.png", texture())
        np.save(tmp_path / f"lego/{part}.npy", np.full((72, 128, 1), depth))
        frame = {"file_path": f"./{part}/r_0", "depth_file_path": f"{part}.npy"}
        frames = [frame | {"transform_matrix": np.eye(4).tolist()}]
        text = json.dumps({"camera_angle_x": np.pi / 2, "frames": frames})
        (tmp_path / f"lego/transforms_{part}.json").write_text(text)
    clip = only_clip(tmp_path)
    assert clip.name == "lego" and clip.frames[0].intrinsics[0] == pytest.approx(0.5)
    assert [frame.read_truth("depth", 1).item() for frame in clip.frames] == [2.5, 2.5]


def test_a_depth_array_is_metres_with_holes_and_never_a_pickle(tmp_path):
    np.save(tmp_path / "a.npy", [[np.nan, np.inf], [1500.0, 2500.0]])
    assert read_depth(tmp_path / "a.npy").tolist() == [[0, 0], [1.5, 2.5]]
    np.save(tmp_path / "a.npy", np.array([[{}]]))
    with pytest.raises(InputError, match="not a readable"):
        read_depth(tmp_path / "a.npy")


def test_a_chunk_of_frame_numbers_is_taken_at_the_frame_rate(tmp_path):
    write_chunk(tmp_path, STILL * 2, timestamps=torch.tensor([2, 1, 3, 5]), url="1K")
    (entry,) = build_index(tmp_path, DataConfig(frame_rate=2))
    frames = [(frame.row, frame.time) for frame in entry.read(tmp_path).frames]
    assert frames == [(1, 0), (0, 500_000), (2, 1_000_000), (3, 2_000_000)]


def encode(path, frames, codec="h264", prepare=lambda video, stream: None, **options):
    with av.open(str(path), "w") as video:
        stream = video.add_stream(codec, rate=Fraction(25), options=options)
        stream.width, stream.height = frames[0].width, frames[0].height
        prepare(video, stream)
        for frame in frames:
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "h264"), ("a.avi", "mpeg4"), ("a.ts", "h264"), ("a.MTS", "h264")]
)
def test_b_frames_come_in_order_from_any_time(tmp_path, name, codec):
    bars = [dot(np.s_[:], np.s_[: 2 * number], 32, 144) for number in range(70)]
    frames = [av.VideoFrame.from_ndarray(bar, "gray") for bar in bars]
    options = {"bf": "2", "g": "50", "x264-params": "b-adapt=0:scenecut=0"}
    clip = only_clip(encode(tmp_path / name, frames, codec, **options))
    assert [frame.time for frame in clip.frames] == [*range(0, 70 * 40_000, 40_000)]
    for wanted in (range(70), [44, 68]):
        assert [(image[16, :, 0] > 128).sum() / 2 for image in clip.images(wanted)] == [*wanted]


def test_tags_that_are_not_utf8_are_ignored(tmp_path):
    frames = [av.VideoFrame.from_ndarray(one, "rgb24") for one in numbered_frames(3)]
    path = encode(tmp_path / "a.mp4", frames, prepare=lambda v, _: v.metadata.update(title="cafX"))
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len([*only_clip(path).images()]) == 3


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phone_video_is_turned_and_mirrored_as_a_player_does(tmp_path, turns, mirrored):
    if not hasattr(av.VideoStream, "set_display_rotation"):
        pytest.skip("this PyAV cannot write a display matrix")
    stored = dot(np.s_[:16], np.s_[:16], 48, 64)
    path = encode(
        tmp_path / "a.mov",
        [av.VideoFrame.from_ndarray(stored, "gray") for _ in range(2)],
        prepare=lambda _, stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    shown = np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    assert np.array_equal(next(only_clip(path).images())[..., 0] > 128, shown > 128)


@pytest.mark.parametrize(("transfer", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_video_comes_out_as_srgb(tmp_path, transfer, grey, white):
    """The levels of a grey card and of white, for PQ and HLG, are ITU-R BT.2408's."""

    def prepare(_, stream):
        stream.pix_fmt, stream.codec_context.color_trc = "yuv420p10le", transfer

    signal = np.full((32, 64, 3), 255 * grey, np.uint8)
    signal[:, 32:] = 255 * white
    frames = [av.VideoFrame.from_ndarray(signal, "rgb24") for _ in range(2)]
    image = next(only_clip(encode(tmp_path / "a.mov", frames, prepare=prepare)).images())
    # The card has 26 of white's 203 nits, which is 100 in sRGB.
    assert image[16, 8] == pytest.approx([100] * 3, abs=5) and (image[16, 56] > 235).all()


@pytest.mark.parametrize("frames", [58, 59, 61, 62])
def test_a_cut_video_with_a_frame_more_or_fewer_is_never_shifted(tmp_path, frames):
    write_video(tmp_path / "clip.mp4", numbered_frames(frames))
    rows = camera_text(STILL * 40, step=33_367).splitlines()
    (tmp_path / "clip.txt").write_text("\n".join(rows[-60:]))
    with pytest.raises(InputError, match=f"{frames} frames for 60 camera rows"):
        only_clip(tmp_path)
