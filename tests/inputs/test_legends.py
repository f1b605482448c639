import numpy as np
import pytest
from drawn_maps import SEEDS, read, street
from footage import room, save

from viewshift import InputError, read_source
from viewshift.core.labels.vocabulary import IDS, PALETTE, class_id
from viewshift.inputs.label_maps import Reading
from viewshift.inputs.legend import Legend, read_legend

ROOM = room()
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
THREE = {RED: IDS["sofa"], GREEN: IDS["wall"], BLUE: IDS["coffee table"]}


def legend_of(folder, text):
    (folder / "legend.txt").write_text(text)
    return read_legend(folder / "legend.txt")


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
        read_source(path, fov=60)
    layout = read_source(path, Reading(legend=read_legend(tmp_path / "legend.csv")), fov=60).layout
    assert (layout == np.where(ROOM == 1, IDS["sofa"], IDS["chest of drawers"])).all()


def test_a_mistyped_first_colour_is_not_taken_for_a_comment(tmp_path):
    (tmp_path / "a.txt").write_text("#ff000 sofa\n#00ff00 bed")
    with pytest.raises(InputError, match="line 1: #ff000 is not a colour"):
        read_legend(tmp_path / "a.txt")


def test_a_legend_of_ids_must_cover_the_map(tmp_path):
    path = save(tmp_path / "a.png", np.array([[7, 300]], np.uint16))
    assert read_source(
        path, Reading(legend=Legend(ids={7: 1, 300: 4})), fov=60
    ).layout.tolist() == [[1, 4]]
    with pytest.raises(InputError, match="lacks: 300"):
        read_source(path, Reading(legend=Legend(ids={7: 1})))


@pytest.mark.parametrize(
    "text",
    [
        "b,g,r,name\n0,0,255,sofa\n0,255,0,wall\n255,0,0,coffee table",
        "# name blue green red\nsofa 0 0 255\nwall 0 255 0\ncoffee table 255 0 0",
        "class,colour_bgr\nsofa,(0 0 255)\nwall,(0 255 0)\ncoffee table,(255 0 0)",
        "G;R;B;id;class\n0;255;0;9;sofa\n255;0;0;3;wall\n0;0;255;5;coffee table",
        "# label:color_rgb:parts:actions\ncouch:255,0,0::\nwall:0,255,0::\ncoffee_table:0,0,255::",
        "b,g,r,name\n(8 bit)\n0.0,0,2.55E+02,sofa\n0,255,0,wall\n255,0,0,coffee table",
        "1,255,0,0,sofa\n2,0,255,0,wall\n3,0,0,255,coffee table",
        "255 0 0 255 sofa\n0 255 0 255 wall\n0 0 255 255 coffee table",
        "255,0,0,24\n0,255,0,1\n0,0,255,65",
        "Made on 2024-05-01\n#ff0000,sofa,the big one\n#00ff00,wall,\n#0000ff,coffee table,glass",
        "#ff0000ff,Sofa,123456\n0x00ff00,wall,7 # north\nrgb(0, 0, 255) -> coffee-table",
        "colour,mine,ade\n#ff0000,bench,sofa\n#00ff00,wall,wall\n#0000ff,table,coffee table",
        '{\n"sofa": [255, 0, 0],\n"wall": [0, 255, 0],\n"coffee table": [0, 0, 255]\n}',
    ],
)
def test_headers_are_obeyed_and_other_columns_ignored(tmp_path, text):
    assert legend_of(tmp_path, text).colours == THREE


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        *(
            (slip, "#00ff00 wall")
            for slip in ("sofaa #ff0000", "ff00zz sofa", "sofa 255,0", "sofa")
        ),
        *((slip, "#00ff00 wall") for slip in ("#ff00 sofaa", "256,0,0,sofa", "1,0.5,0,sofa")),
        *((slip, "1 wall") for slip in ("sofaa 7", "7 sofaa", "7a sofa", "7")),
    ],
)
def test_a_slip_in_the_first_line_is_quoted(tmp_path, first, rest):
    with pytest.raises(InputError, match=f"line 1: .*`{first}`"):
        legend_of(tmp_path, f"{first}\n{rest}")


@pytest.mark.parametrize("row", ["2,,255,0,wall", "2,0,255,0,"])
def test_an_empty_cell_does_not_shift_the_columns(tmp_path, row):
    with pytest.raises(InputError, match="line 3"):
        legend_of(tmp_path, f"id,r,g,b,name\n1,255,0,0,sofa\n{row}")


def test_a_colour_that_the_legend_lacks_is_named_even_if_ade20k_has_it(tmp_path):
    rgb = np.full((90, 120, 3), GREEN, np.uint8)
    rgb[50:] = RED
    legend = legend_of(tmp_path, "#ff0000 sofa\n#00ff00 wall")
    rgb[10:22, 10:22] = BLUE
    with pytest.raises(InputError, match="lacks: #0000ff"):
        read(tmp_path, rgb, Reading(legend=legend))
    layout = read(tmp_path, rgb, Reading("colours", legend=legend)).layout
    assert (layout[0, 0], layout[15, 15]) == (IDS["wall"], IDS["case"])


def test_pure_red_green_and_blue_need_a_legend_though_ade20k_has_colours_near_them(tmp_path):
    stripes = np.array([[RED, GREEN, BLUE]], np.uint8).repeat(32, 0).repeat(32, 1)
    with pytest.raises(InputError, match=r"#00ff00.*--legend"):
        read(tmp_path, stripes)


def test_one_line_turns_road_into_skyscraper(tmp_path):
    reading = Reading(legend=legend_of(tmp_path, "#8c8c8c skyscraper"))
    truth = np.where(street() == IDS["road"], IDS["skyscraper"], street())
    assert (read(tmp_path, PALETTE[street()], reading).layout == truth).all()


def test_a_legend_of_ids_and_colours_reads_either_map(tmp_path):
    reading = Reading(legend=legend_of(tmp_path, "0,#ff0000,background\n1,#00ff00,couch"))
    ids = (IDS["sofa"] == ROOM).astype(np.uint8)
    for picture in (ids, np.array([RED, GREEN], np.uint8)[ids]):
        assert (read(tmp_path, picture, reading).layout == ids * IDS["sofa"]).all()


def test_synonyms_are_names_but_never_take_a_name_from_its_class():
    assert [class_id(name) for name in ("TV", "window", "trash_can")] == [90, 9, 139]
    assert all(class_id(name) == number for name, number in IDS.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_any_legend_comes_back_in_any_order_of_columns(tmp_path, seed):
    rng = np.random.default_rng(seed)
    colours, names = rng.integers(256, size=(12, 3)).tolist(), rng.choice(list(IDS), 12)
    rows = [["name", "id", "r", "g", "b"]]
    rows += [[names[at], at * 3, *colour] for at, colour in enumerate(colours)]
    order, separator = rng.permutation(5), str(rng.choice([",", ";", "\t", " | "]))
    text = "\n".join(separator.join(str(row[at]) for at in order) for row in rows)
    truth = {tuple(colour): IDS[name] for colour, name in zip(colours, names, strict=True)}
    assert legend_of(tmp_path, text).colours == truth
