from typing import get_args

import numpy as np
import pytest
from drawn_maps import MAPS, SEEDS, damaged, drawn, read, street
from PIL import Image

from viewshift import InputError, read_source
from viewshift.core.labels.vocabulary import IDS, NAMES, PALETTE
from viewshift.inputs.kinds import Kind
from viewshift.inputs.label_maps import Reading
from viewshift.inputs.vocabularies import ADE_FULL, ID_VOCABULARIES, PALETTES

ROOM, STREET = MAPS
IN_ROOM = ("wall", "floor", "ceiling", "painting", "sofa")
IN_STREET = ("sky", "building", "tree", "grass", "sidewalk", "road", "car")


def written(layout, names, values):
    table = np.zeros((len(NAMES), *np.shape(values)[1:]), np.uint8)
    table[[IDS[name] for name in names]] = values
    return table[layout]


NYU = written(ROOM, IN_ROOM, [1, 2, 22, 11, 6])
TRAIN_IDS = written(STREET, IN_STREET, [10, 2, 8, 9, 1, 0, 13])
CITY_COLOURS = [(70, 130, 180), (70, 70, 70), (107, 142, 35), (152, 251, 152), (244, 35, 232)]
CITY = written(STREET, IN_STREET, [*CITY_COLOURS, (128, 64, 128), (0, 0, 142)])
ONEFORMER = [(0, 0, 0), (255, 234, 101), (255, 0, 144), (35, 178, 92), (35, 154, 178)]
WITH_CLOCK = np.where(IDS["sofa"] == ROOM, IDS["wall"], ROOM)
WITH_CLOCK[30:45, 30:45] = IDS["clock"]
FULL = [(110, 162, 9), (30, 208, 18), (10, 191, 27), (60, 199, 36), (90, 169, 45)]
FOREIGN = [
    ("--zero-based", ROOM - 1, ROOM),
    ("--zero-based", STREET - 1, STREET),
    ("--kind nyu40", NYU, ROOM),
    ("--kind nyu40 --zero-based", NYU - 1, ROOM),
    ("--kind cityscapes", written(STREET, IN_STREET, [23, 11, 21, 22, 8, 7, 26]), STREET),
    ("--kind cityscapes-train", TRAIN_IDS, STREET),
    ("--kind cityscapes", CITY, STREET),
    ("--kind colours-bgr", PALETTE[ROOM][..., ::-1].copy(), ROOM),
    ("--kind colours-next", PALETTE[ROOM + 1], ROOM),
    ("--kind colours-previous", PALETTE[STREET - 1], STREET),
    ("--kind oneformer", written(WITH_CLOCK, (*IN_ROOM[:4], "clock"), ONEFORMER), WITH_CLOCK),
    ("--kind ade-full", written(ROOM, IN_ROOM, FULL), ROOM),
]


@pytest.mark.parametrize(("flags", "picture", "truth"), FOREIGN, ids=[row[0] for row in FOREIGN])
def test_another_vocabulary_is_recognised_in_one_line_or_named(tmp_path, flags, picture, truth):
    source = read(tmp_path, picture)
    assert (source.layout == truth).all()
    assert len(source.notes) == 1 and f"({flags})" in source.notes[0]
    kind = flags.split()[1] if "--kind" in flags else "auto"
    named = read(tmp_path, picture, Reading(kind, "--zero-based" in flags))
    assert (named.layout == truth).all() and not named.notes


def test_every_kind_is_a_vocabulary():
    kinds = {one.kind for one in (*ID_VOCABULARIES, *PALETTES, ADE_FULL)}
    assert kinds | {"auto", "photo"} == {*get_args(Kind)}


def test_kind_cityscapes_takes_train_ids_too_and_kind_ids_asks_no_questions(tmp_path):
    assert (read(tmp_path, TRAIN_IDS, Reading("cityscapes")).layout == STREET).all()
    assert (read(tmp_path, NYU, Reading("ids")).layout == NYU).all()


def test_another_palette_is_recognised_through_jpeg(tmp_path):
    assert (read(tmp_path, damaged(CITY, "jpeg", quality=75)).layout == STREET).mean() > 0.99


@pytest.mark.parametrize("first", [0, 1])
def test_255_is_unknown_wherever_ids_start(tmp_path, first):
    ids = ROOM - 1 + first
    ids[0] = 255
    layout = read(tmp_path, ids).layout
    assert (layout[1:] == ROOM[1:]).all() and not layout[0].any()


def test_without_a_clear_winner_it_stops_and_names_each_flag(tmp_path):
    with pytest.raises(InputError, match=r"--kind nyu40 --zero-based.*--kind ids"):
        read(tmp_path, drawn("unknown", wall=(0.62, 1, 0, 1)))
    with pytest.raises(InputError, match="--legend"):
        read(tmp_path, (IDS["sofa"] == ROOM).astype(np.uint8) * 255)


@pytest.mark.parametrize(
    "scene",
    [
        "wall floor sofa",
        "wall floor door",
        "wall bed painting",
        "wall cabinet cabinet",
        "unknown floor chair",
        "unknown unknown sofa",
        "sky sea sea",
        "sky grass house",
        "sky road car",
        "building sidewalk person",
        "tree grass grass",
        "sofa sofa cushion",
    ],
)
def test_a_painted_map_of_few_classes_is_read_as_it_is(tmp_path, scene):
    above, below, thing = scene.split()
    layout = drawn(above, **{below: (0.6, 1, 0, 1)})
    layout[70:150, 80:170] = IDS[thing]
    for picture in (layout, PALETTE[layout]):
        source = read(tmp_path, picture)
        assert (source.layout == layout).all() and all("skyscraper" in n for n in source.notes)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_close_up_of_an_ordinary_map_is_read_as_it_is(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for layout in (ROOM, street()):
        top, left = rng.integers([100, 140])
        part = layout[top : top + 90, left : left + 110]
        assert (read(tmp_path, part).layout == part).all()


def test_real_ordinary_maps_gain_no_note_and_real_cityscapes_ones_are_recognised(shared):
    ordinary = [*shared.glob("ade20k/annotations/*"), *sorted(shared.glob("nyu*/*/labels/*"))[::20]]
    for path in ordinary:
        source = read_source(path, fov=60)
        assert (source.layout == np.array(Image.open(path))).all() and not source.notes
    for path in sorted(shared.glob("kitti_bev/training/semantic/*"))[::10]:
        assert "Cityscapes' label ids" in read_source(path, fov=60).notes[0]
