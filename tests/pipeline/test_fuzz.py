"""Any bytes give a result or one `InputError`, quickly. A failure names its seed."""

import copy
import json
import re
import time
from random import Random

import numpy as np
import pytest
from footage import (
    camera_text,
    numbered_frames,
    shifted,
    write_chunk,
    write_colmap,
    write_nerfstudio,
    write_realestate,
    write_video,
)

from viewshift.core.errors import InputError
from viewshift.core.io.images import read_depth
from viewshift.pipeline.sources.camera_files import read_path_cameras
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index, write_index
from viewshift.pipeline.sources.pair_lists import read_pair_list

POSES = [shifted(x=number) for number in range(3)]
WORDS = [
    *(b"nan", b"-inf", b"1e999", b"1e-999", b"1e308", b"-1", b"0", b"", b"9" * 5000, b"1.2.3"),
    *(b"\0", b"\xff", b"\n", b"#", b"[" * 5000, b"a." * 20_000, "٣²".encode(), b"http://["),
]
VALUES = [
    *(None, True, -1, 0, 0.5, 1e-320, 1e308, 10**400, float("inf"), float("nan")),
    *("", "..", "/", "x" * 5000, "\0", "\ud800", [], {}, [[]], [[1], 2], [{}]),
]
SECONDS = 5


def damaged(data, rng):
    at, words = rng.randrange(len(data)), [*re.finditer(rb"[\w.-]+", data)]
    match rng.randrange(6):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[rng.randrange(len(data)) :]
        case 2:
            return data[:at] + rng.randbytes(4) + data[at + 4 :]
        case 3 | 4 if data.startswith((b"{", b"[")):
            return json.dumps(with_another_value(json.loads(data), rng)).encode()
    word = rng.choice(words)
    return data[: word.start()] + rng.choice(WORDS) + data[word.end() :]


def with_another_value(content, rng):
    if not (isinstance(content, list | dict) and content) or rng.random() < 0.15:
        return copy.deepcopy(rng.choice(VALUES))
    key = rng.choice([*content] if isinstance(content, dict) else range(len(content)))
    content[key] = with_another_value(content[key], rng)
    return content


def fuzz(path, read, rounds):
    sound = path.read_bytes()
    read()
    for seed in range(rounds):
        path.write_bytes(damaged(sound, Random(seed)))
        start = time.process_time()
        try:
            read()
        except InputError as error:
            assert str(error).encode(), seed
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
        assert time.process_time() - start < SECONDS, seed


@pytest.mark.parametrize(
    "text",
    [
        camera_text(POSES),
        json.dumps([pose[:3].ravel().tolist() for pose in POSES]),
        json.dumps({"camera_path": [{"camera_to_world": p.ravel().tolist()} for p in POSES]}),
    ],
    ids=["rows", "matrices", "camera_path"],
)
def test_paths(tmp_path, text):
    def read():
        poses = np.array(read_path_cameras(tmp_path / "a"))
        assert np.isfinite(poses).all() and np.linalg.det(poses) == pytest.approx(1)

    (tmp_path / "a").write_text(text)
    fuzz(tmp_path / "a", read, 300)


@pytest.mark.parametrize(
    "text", ["a 1 5 9\nb 2 3\n", '{"a": {"context": [0, 9], "target": [3, 9]}, "b": null}']
)
def test_pair_lists(tmp_path, text):
    def read():
        rows = [row for pairs in read_pair_list(tmp_path / "a").values() for row in sum(pairs, ())]
        assert all(type(row) is int and 0 <= row < 2**31 for row in rows)

    (tmp_path / "a").write_text(text)
    fuzz(tmp_path / "a", read, 300)


def test_depth_arrays(tmp_path):
    def read():
        assert np.isfinite(read_depth(tmp_path / "a.npy")).all()

    np.save(tmp_path / "a.npy", np.ones((4, 4), np.float32))
    fuzz(tmp_path / "a.npy", read, 200)


def write_clip_of_frames(folder):
    write_realestate(folder, "a", POSES)


FOOTAGE = {
    "cameras/a.txt": (write_clip_of_frames, 100),
    "frames/a/500000.jpg": (write_clip_of_frames, 60),
    "transforms.json": (lambda f: write_nerfstudio(f, POSES, distortion_params=[0.1] * 6), 200),
    "000000.torch": (lambda f: write_chunk(f, POSES), 60),
    "a.mp4": (lambda f: write_video(f / "a.mp4", numbered_frames(12)), 60),
    "a.ts": (lambda f: write_video(f / "a.ts", numbered_frames(12)), 40),
    "a.avi": (lambda f: write_video(f / "a.avi", numbered_frames(12)), 40),
    # Each round starts a process.
    "sparse/0/images.txt": (lambda f: write_colmap(f, POSES), 4),
}


@pytest.mark.parametrize("name", FOOTAGE)
def test_footage(tmp_path, name):
    def read():
        entries = build_index(tmp_path, DataConfig())
        write_index(entries, tmp_path / ".index")
        for clip in (entry.read(tmp_path) for entry in entries if entry.status != "refused"):
            assert np.isfinite([f.camera_from_world for f in clip.frames]).all()
            assert len([*clip.images()]) == len(clip.frames) > 1

    write, rounds = FOOTAGE[name]
    write(tmp_path)
    fuzz(tmp_path / name, read, rounds)
