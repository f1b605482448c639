import io
import json
import subprocess
import sys

import numpy as np
import pytest
from drawn_maps import MAPS, damaged, read, street
from footage import room, save, texture
from PIL import ExifTags, Image, ImageCms, ImageFilter

from viewshift import InputError, read_source
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.inputs.label_maps import Reading
from viewshift.inputs.legend import read_legend

ROOM = room()


def indexed(ids, palette):
    image = Image.fromarray(ids)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image


FORMS = {
    "grey": lambda: Image.fromarray(ROOM),
    "16-bit": lambda: Image.fromarray(ROOM.astype(np.uint16)),
    "grey as RGB": lambda: Image.fromarray(ROOM).convert("RGB"),
    "palette": lambda: indexed(ROOM, PALETTE),
    "palette from 0": lambda: indexed(ROOM - 1, PALETTE[1:]),
    "grey palette": lambda: Image.fromarray(ROOM).convert("P"),
    "quantised": lambda: Image.fromarray(PALETTE[ROOM]).quantize(8),
    "RGB": lambda: Image.fromarray(PALETTE[ROOM]),
    "RGBA": lambda: Image.fromarray(PALETTE[ROOM]).convert("RGBA"),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_map_in_every_form_gives_the_same_ids(tmp_path, form):
    FORMS[form]().save(tmp_path / "map.PNG")
    assert (read_source(tmp_path / "map.PNG", fov=60).layout == ROOM).all()


@pytest.mark.parametrize("name", ["soft.png", "soft.jpg"])
@pytest.mark.parametrize("seed", range(5))
def test_soft_edges_make_no_third_class(tmp_path, name, seed):
    renamed = np.random.default_rng(seed).permutation(
        np.setdiff1d(np.arange(1, 151), IDS["skyscraper"])
    )
    layout = renamed[room(192, 256)]
    Image.fromarray(PALETTE[layout]).filter(ImageFilter.GaussianBlur(0.8)).save(
        tmp_path / name, quality=85
    )
    read = read_source(tmp_path / name, fov=60).layout
    assert {*np.unique(read)} == {*np.unique(layout)} and (read == layout).mean() > 0.99


def test_transparent_pixels_are_unknown(tmp_path):
    rgba = np.dstack([PALETTE[ROOM], np.where(IDS["sofa"] == ROOM, 0, 255).astype(np.uint8)])
    assert (
        read_source(save(tmp_path / "a.png", rgba), fov=60).layout
        == np.where(IDS["sofa"] == ROOM, 0, ROOM)
    ).all()


def test_the_colour_of_two_classes_is_road_with_a_note_unless_ids_say_otherwise(tmp_path):
    layout = np.where(IDS["sofa"] == ROOM, IDS["skyscraper"], ROOM).astype(np.uint8)
    source = read_source(save(tmp_path / "a.png", PALETTE[layout]), fov=60)
    assert source.layout[70, 40] == IDS["road"] and "skyscraper" in source.notes[0]
    indexed(layout, PALETTE).save(tmp_path / "b.png")
    assert (read_source(tmp_path / "b.png", fov=60).layout == layout).all()


def test_a_photo_is_turned_upright_and_its_focal_length_obeyed(tmp_path, monkeypatch):
    perceive = "viewshift.inputs.perceiving.perceive"
    monkeypatch.setattr(perceive, lambda photo, *_: (photo[..., 0], None))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 36
    Image.fromarray(np.dstack([texture(seed, 80, 120) for seed in range(3)])).save(
        tmp_path / "a.JPG", exif=exif
    )
    source = read_source(tmp_path / "a.JPG")
    assert source.layout.shape == (120, 80)
    assert source.intrinsics == pytest.approx([1.5, 1, 0.5, 0.5], abs=0.001)
    assert read_source(tmp_path / "a.JPG", fov=90).intrinsics[0] == pytest.approx(0.5)


def test_real_label_maps_are_read_rightly_or_explained(shared):
    refused = {
        "05": "Pascal VOC",
        "09": "grey JPEG",
        "12": "#ffffff",
        "13": "figure",
    }
    for entry in json.loads((shared / "label_maps/readings.json").read_text()):
        path = shared / "label_maps" / entry["file"]
        if cause := refused.get(path.name[:2]):
            with pytest.raises(InputError, match=cause):
                read_source(path, fov=60)
            continue
        layout = read_source(path, fov=60).layout
        if path.name.startswith("02"):  # its readings are in NYU40's ids
            entry["largest_classes"] = {"4 floor": 0.283, "1 wall": 0.159, "24 sofa": 0.103}
        for name, share in entry["largest_classes"].items():
            assert (layout == int(name.split()[0])).mean() == pytest.approx(share, abs=0.012)


def assert_same_scene(layout, truth, least=0.98):
    assert {*np.unique(layout)} == {*np.unique(truth)} and (layout == truth).mean() > least


@pytest.mark.parametrize("form", ["jpeg", "webp"])
@pytest.mark.parametrize("layout", MAPS)
def test_a_lossy_map_keeps_its_classes_under_any_name(tmp_path, layout, form):
    picture = damaged(PALETTE[layout], form, quality=75)
    assert_same_scene(read(tmp_path, picture).layout, layout)


def test_neighbours_of_nearly_one_colour_both_survive_jpeg(tmp_path):
    layout = room(384, 512)
    layout[IDS["sofa"] == layout] = IDS["armchair"]
    layout[170:220, 100:155] = IDS["television"]
    layout[60:79, 60:79] = IDS["clock"]
    Image.fromarray(PALETTE[layout]).save(tmp_path / "a.jpg", quality=75)
    assert_same_scene(read_source(tmp_path / "a.jpg", fov=60).layout, layout, 0.99)


@pytest.mark.parametrize("method", [Image.BILINEAR, Image.BICUBIC])
@pytest.mark.parametrize("scale", [0.7, 1.5, 4])
@pytest.mark.parametrize("layout", MAPS)
def test_ids_resized_with_blending_gain_no_class(tmp_path, layout, scale, method):
    height, width = (int(side * scale) for side in layout.shape)
    source = read(tmp_path, Image.fromarray(layout).resize((width, height), method))
    assert_same_scene(source.layout, stretch_nearest(layout, height, width), 0.97)
    assert "blending" in source.notes[0]


def test_thin_things_in_a_clean_map_are_not_taken_for_blends(tmp_path):
    layout = room()
    layout[10:60:7, 5:60] = IDS["shelf"]
    layout[20:90, 100] = IDS["floor"] - 1
    for picture in (layout, PALETTE[layout]):
        source = read(tmp_path, picture)
        assert (source.layout == layout).all() and not source.notes


@pytest.mark.parametrize("scale", [1, 3])
def test_white_outlines_go_to_the_classes_on_either_side(tmp_path, scale):
    layout = room(192, 256)
    rgb = PALETTE[layout]
    rgb[(layout != np.roll(layout, 2, 0)) | (layout != np.roll(layout, 2, 1))] = 255
    picture = Image.fromarray(rgb).resize((256 * scale, 192 * scale))
    truth = stretch_nearest(layout, 192 * scale, 256 * scale)
    assert_same_scene(read(tmp_path, picture).layout, truth, 0.96)


def test_a_screenshots_drift_is_forgiven(tmp_path):
    assert (read(tmp_path, np.where(PALETTE < 8, 0, PALETTE)[street()]).layout == street()).all()


@pytest.mark.parametrize("converted", [True, False])
def test_a_colour_profile_is_obeyed_unless_it_is_only_a_tag(tmp_path, converted):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    # The same profile, with its red and green primaries exchanged.
    other = srgb.tobytes().replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ")
    other = other.replace(b"?XYZ", b"gXYZ")
    picture = Image.fromarray(PALETTE[ROOM])
    if converted:
        picture = ImageCms.profileToProfile(picture, srgb, io.BytesIO(other))
        assert (np.array(picture) != PALETTE[ROOM]).any()
    assert (read(tmp_path, picture, icc_profile=other).layout == ROOM).all()


@pytest.mark.parametrize("layout", MAPS)
def test_dithering_and_tone_mapping_are_refused_by_name(tmp_path, layout):
    with pytest.raises(InputError, match="dithered"):
        read(tmp_path, Image.fromarray(PALETTE[layout]).convert("P"))
    light = (PALETTE / 255) ** 2.2
    light = 0.8 * light + 0.2 * light.mean(axis=1, keepdims=True)
    toned = 255 * (light / (light + 0.8)) ** (1 / 2.2)
    with pytest.raises(InputError, match=r"tone-mapped.*Standard"):
        read(tmp_path, toned.astype(np.uint8)[layout])


@pytest.mark.parametrize(
    "array", [ROOM.astype(np.int64), ROOM[None].astype(">f4"), ROOM[..., None], PALETTE[ROOM]]
)
def test_a_numpy_array_is_read_like_a_png(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    assert (read_source(tmp_path / "a.npy", fov=60).layout == ROOM).all()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((150, 8, 8)), "argmax"),
        (np.array([[{}]]), "not a readable"),
        (ROOM / 2, "whole numbers"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.ones((1, 5000), np.uint8), "limit is 4096"),
        (texture() // 2, "--kind photo"),
    ],
)
def test_an_array_that_is_no_map_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / "a.npy", fov=60)


def test_a_missing_file_an_empty_one_and_a_folder_are_told_apart(tmp_path):
    (tmp_path / "empty.png").touch()
    for name, cause in {"none.png": "no such file", "empty.png": "is empty", "": "folder"}.items():
        with pytest.raises(InputError, match=cause):
            read_source(tmp_path / name, fov=60)


def test_reading_needs_no_torch(tmp_path):
    path = save(tmp_path / "a.jpg", PALETTE[ROOM])
    code = "import sys, viewshift; viewshift.read_source(sys.argv[1], fov=60); "
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == 0


def test_other_tools_real_files_are_read_rightly_or_explained(shared):
    refused = {"blender-view-transform": "tone-mapped", "dithered-palette": "dithered"}
    answers = sorted(shared.glob("inputs/*/expected.png"))
    assert answers
    for answer in answers:
        path, legend = next(answer.parent.glob("input.*")), answer.with_name("legend.txt")
        if cause := refused.get(answer.parent.name):
            with pytest.raises(InputError, match=cause):
                read_source(path, fov=60)
            continue
        reading = Reading(legend=read_legend(legend)) if legend.exists() else None
        assert_same_scene(read_source(path, reading, fov=60).layout, np.array(Image.open(answer)))
