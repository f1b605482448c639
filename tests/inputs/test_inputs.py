import json

import numpy as np
import pytest
from footage import camera_text, room, save, shifted, texture, write_nerfstudio
from PIL import ExifTags, Image, ImageFilter

from viewshift import InputError, camera_path, move, read_source
from viewshift.core.geometry import pinhole
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.inputs import source as source_module
from viewshift.inputs.edit_text import parse_edit
from viewshift.inputs.label_maps import Reading
from viewshift.inputs.legend import Legend, read_legend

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
    assert (read_source(tmp_path / "map.PNG").layout == ROOM).all()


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
    read = read_source(tmp_path / name).layout
    assert {*np.unique(read)} == {*np.unique(layout)} and (read == layout).mean() > 0.99


def test_ids_from_zero_need_their_flag(tmp_path):
    ids = ROOM - 1
    ids[0] = 255
    path = save(tmp_path / "map.png", ids)
    with pytest.raises(InputError, match="--zero-based"):
        read_source(path)
    layout = read_source(path, Reading(zero_based=True)).layout
    assert (layout[1:] == ROOM[1:]).all() and not layout[0].any()


def test_transparent_pixels_are_unknown(tmp_path):
    rgba = np.dstack([PALETTE[ROOM], np.where(IDS["sofa"] == ROOM, 0, 255).astype(np.uint8)])
    assert (
        read_source(save(tmp_path / "a.png", rgba)).layout == np.where(IDS["sofa"] == ROOM, 0, ROOM)
    ).all()


def test_the_colour_of_two_classes_is_road_with_a_note_unless_ids_say_otherwise(tmp_path):
    layout = np.where(IDS["sofa"] == ROOM, IDS["skyscraper"], ROOM).astype(np.uint8)
    source = read_source(save(tmp_path / "a.png", PALETTE[layout]))
    assert source.layout[70, 40] == IDS["road"] and "skyscraper" in source.notes[0]
    indexed(layout, PALETTE).save(tmp_path / "b.png")
    assert (read_source(tmp_path / "b.png").layout == layout).all()


@pytest.mark.parametrize(
    "text",
    [
        "#c85a96 sofa\n#1e5a3c chest of drawers\n",
        "class;colour\nsofa;#c85a96\nchest of drawers;30;90;60\n",
        "\ufeffMy colours\r\ncolour,class\r\n\r\n#C85A96,Sofa\r\n1e5a3c,45\r\n,\r\n",
        '200\t90\t150\tsofa\n# a comment\n(30, 90, 60) = "chest_of_drawers"',
    ],
)
def test_a_legend_names_other_colours_however_it_is_typed(tmp_path, text):
    (tmp_path / "legend.csv").write_bytes(text.encode())
    path = save(
        tmp_path / "a.png",
        np.where((ROOM == 1)[..., None], [200, 90, 150], [30, 90, 60]).astype(np.uint8),
    )
    with pytest.raises(InputError, match=r"#c85a96.*--legend"):
        read_source(path)
    layout = read_source(path, Reading(legend=read_legend(tmp_path / "legend.csv"))).layout
    assert (layout == np.where(ROOM == 1, IDS["sofa"], IDS["chest of drawers"])).all()


def test_a_mistyped_first_colour_is_not_taken_for_a_comment(tmp_path):
    (tmp_path / "a.txt").write_text("#ff000 sofa\n#00ff00 bed")
    with pytest.raises(InputError, match="line 1: #ff000 is not a colour"):
        read_legend(tmp_path / "a.txt")


def test_a_legend_of_ids_must_cover_the_map(tmp_path):
    path = save(tmp_path / "a.png", np.array([[7, 300]], np.uint16))
    assert read_source(path, Reading(legend=Legend(ids={7: 1, 300: 4}))).layout.tolist() == [[1, 4]]
    with pytest.raises(InputError, match="lacks: 300"):
        read_source(path, Reading(legend=Legend(ids={7: 1})))


def test_a_photo_is_turned_upright_and_its_focal_length_obeyed(tmp_path, monkeypatch):
    monkeypatch.setattr(source_module, "perceive", lambda photo, *_: (photo[..., 0], None))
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
        "02": "--zero-based",
        "05": "Pascal VOC",
        "09": "grey JPEG",
        "12": "#ffffff",
        "13": "figure",
    }
    for entry in json.loads((shared / "label_maps/readings.json").read_text()):
        path = shared / "label_maps" / entry["file"]
        if cause := refused.get(path.name[:2]):
            with pytest.raises(InputError, match=cause):
                read_source(path)
            continue
        layout = read_source(path).layout
        for name, share in entry["largest_classes"].items():
            assert (layout == int(name.split()[0])).mean() == pytest.approx(share, abs=0.012)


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
    with pytest.raises(InputError, match="resize needs scale"):
        parse_edit("resize id=3")
