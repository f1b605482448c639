"""Any bytes give a result or one InputError, quickly."""

import io
import os
import time

import numpy as np
import pytest
from footage import room
from PIL import Image

from viewshift import InputError
from viewshift.core.labels.vocabulary import CLASS_COUNT, PALETTE
from viewshift.inputs.label_maps import Reading, read_label_map
from viewshift.inputs.legend import Legend, read_legend
from viewshift.inputs.pictures import read_picture

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
KINDS = ("auto", "auto", "ids", "colours", "cityscapes", "nyu40", "oneformer", "ade-full")
LEGENDS = (Legend(), Legend(), Legend(), Legend({(9, 9, 9): 1}), Legend(ids={0: 1, 1: 4}))
WORDS = ["sofa", "wall", "r", "g", "b", "bgr", "#ff0000", "00ff00", "#", "0", "7", "255", "1e9"]
WORDS += ["-1", "0.5", "²", "٣", "9" * 30, "\0", ",", ",", " ", " ", " ", ":", "\n", "\n", '"']


def mutated(data, rng):
    changed = np.frombuffer(data, np.uint8).copy()
    places = rng.integers(min(len(data), rng.choice([130, 10**6])), size=rng.integers(1, 5))
    changed[places] = rng.integers(256, size=len(places))
    return changed[: rng.integers(len(data)) if rng.random() < 0.2 else None].tobytes()


def outcome(read, *arguments):
    start = time.process_time()
    try:
        return read(*arguments)
    except InputError as error:
        assert str(error)
        return None
    finally:
        assert time.process_time() - start < 2


def assert_map_or_error(path, rng):
    reading = Reading(rng.choice(KINDS), rng.random() < 0.1, LEGENDS[rng.integers(len(LEGENDS))])
    picture = outcome(read_picture, path)
    if picture and max(picture.image.size) < 500:
        layout = outcome(read_label_map, picture.image, picture.lossy, reading, [])
        assert layout is None or (
            layout.shape == picture.image.size[::-1] and 0 < layout.max() < CLASS_COUNT
        )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["png", "jpeg", "webp", "gif", "tiff", "bmp", "npy"])
def test_damaged_files(tmp_path, form):
    rng, file = np.random.default_rng(0), io.BytesIO()
    if form == "npy":
        np.save(file, room(24, 32))
    else:
        Image.fromarray(PALETTE[room(24, 32)]).save(file, form)
    for _ in range(ROUNDS):
        (tmp_path / "map").write_bytes(mutated(file.getvalue(), rng))
        assert_map_or_error(tmp_path / "map", rng)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I", "F"])
def test_random_blocks_of_any_size(tmp_path, mode):
    rng = np.random.default_rng(1)
    for _ in range(ROUNDS // 2):
        values = rng.integers(rng.choice([2, 40, 256]), size=(*rng.integers(1, 7, 2), 4))
        size, method = rng.choice([1, 2, 5, 40], 2).tolist(), int(rng.integers(4))
        image = Image.fromarray(values.astype(np.uint8)).resize(size, method)
        image.convert("RGB" if mode in "PIF" else "RGBA").convert(mode).save(tmp_path / "a.tiff")
        assert_map_or_error(tmp_path / "a.tiff", rng)


def test_random_legends(tmp_path):
    rng = np.random.default_rng(2)
    good = b"id,b,g,r,name\n1,0,0,255,sofa\n2,0,255,0,wall\n"
    for _ in range(10 * ROUNDS):
        soup = "".join(rng.choice(WORDS, rng.integers(1, 16))).encode()
        (tmp_path / "a.txt").write_bytes(soup if rng.random() < 0.7 else mutated(good, rng))
        if legend := outcome(read_legend, tmp_path / "a.txt"):
            assert max((legend.colours | legend.ids).values()) < CLASS_COUNT
            assert all(len(bytes(colour)) == 3 for colour in legend.colours)


@pytest.mark.parametrize("text", ["7 sofa\n" * 20_000, "1 " * 400_000, "x" * 2_000_000], ids=len)
def test_a_huge_legend_is_refused(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match="limit"):
        read_legend(tmp_path / "a.txt")
