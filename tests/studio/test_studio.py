"""The studio, driven in Chromium as visitors would.

STUDIO_PICTURES may name a folder for a screenshot of each state.
"""

import base64
import io
import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from footage import ROOT, room, save, texture
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from tiny_networks import tiny_perception, tiny_pipeline
from typer.testing import CliRunner

import viewshift
from viewshift.cli import app
from viewshift.core.geometry import pinhole
from viewshift.core.labels.vocabulary import IDS, PALETTE

BROWSER_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
LAPTOP = {"width": 1280, "height": 680}
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    tiny_perception(folder := tmp_path_factory.mktemp("networks"))
    tiny_pipeline(folder)
    return folder


@pytest.fixture(scope="module")
def address(networks):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = {
        "segmenter": "labels",
        "depth-net": "depth",
        "controlnet": "control",
        "base-model": "base",
    }
    command = [sys.executable, "-m", "viewshift", "studio", f"--port={port}"]
    command += [f"--{flag}={networks / name}" for flag, name in flags.items()]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.kill()


@pytest.fixture(scope="module")
def browser(address):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )


class Tab:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def __getitem__(self, name):
        return self.page.locator(f"#{name}")

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    def pick(self, name):
        self["objects"].get_by_role("button", name=re.compile(f"^{name}")).first.click()

    def type(self, field, text):
        self[field].fill(text)
        self[field].press("Enter")
        self[field].blur()

    def settle(self):
        expect(
            self.page.locator("body:not([aria-busy=true]) #output[src]:not(.stale)")
        ).to_be_attached()

    def picture(self, name="output"):
        self.settle()
        return self.drawn(name)

    def drawn(self, name):
        copy = """shown => new Promise(requestAnimationFrame).then(() => {
            const width = shown.naturalWidth ?? shown.width;
            const height = shown.naturalHeight ?? shown.height;
            const canvas = Object.assign(document.createElement("canvas"), { width, height });
            canvas.getContext("2d").drawImage(shown, 0, 0);
            return canvas.toDataURL().split(",")[1];
        })"""
        return decoded(base64.b64decode(self[name].evaluate(copy)))

    def download(self, button):
        with self.page.expect_download(timeout=90_000) as download:
            self.press(button)
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def scene(self):
        return viewshift.load_scene(self.download("Save scene"))

    def upload(self, path):
        self.press("Open")
        self["file"].set_input_files(path)
        self.press("Open the file")

    def drag(self, name, start, end, button="left"):
        """Between shares of an element's width and height."""
        box, mouse = self[name].bounding_box(), self.page.mouse
        mouse.move(box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"])
        mouse.down(button=button)
        mouse.move(box["x"] + end[0] * box["width"], box["y"] + end[1] * box["height"], steps=2)
        mouse.up(button=button)

    def look(self, name):
        """Every state fits the screen."""
        boxes = self.page.locator(
            "header *, footer *, aside > *, dialog[open], #tools"
        ).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
        assert max(box["right"] for box in boxes) <= LAPTOP["width"]
        assert max(box["bottom"] for box in boxes) <= LAPTOP["height"]
        if folder := os.environ.get("STUDIO_PICTURES"):
            self.page.screenshot(path=f"{folder}/{name}.png")


@pytest.fixture
def new_tab(browser, address, tmp_path):
    context, faults = browser.new_context(viewport=LAPTOP), []
    context.route(
        lambda url: url.startswith("http") and not url.startswith(address),
        lambda route: (faults.append(route.request.url), route.abort()),
    )

    def opened():
        (page := context.new_page()).on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda response: response.status >= 500 and faults.append(response))
        page.goto(address)
        (tab := Tab(page, tmp_path)).settle()
        return tab

    yield opened
    context.close()
    assert faults == []


def decoded(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGB"))


def named(scene, name):
    return [one for one in scene.objects if one.name == name and one.source != "invented"]


def position(tab):
    return [float(number) for number in re.findall(r"-?[\d.]+", tab["position"].text_content())]


def test_one_walks_looks_circles_and_resets_with_no_trip_to_the_server(new_tab):
    (tab := new_tab()).look("start")
    home, start, output = tab.picture("room"), position(tab), tab.picture()
    tab.page.route("**/act", lambda route: route.abort())
    for key in "wwwd":
        tab.page.keyboard.press(key)
    ahead, right, height, *_ = position(tab)
    assert ahead > right > 0 and height == start[2]
    tab.drag("room", (0.5, 0.1), (0.3, 0.1))
    assert position(tab)[3] > 10
    assert (tab.drawn("room") != home).any(axis=2).mean() > 0.5
    tab.page.unroute("**/act")
    tab.press("Reset camera")
    assert position(tab) == start and (tab.picture() == output).all()
    tab.pick("coffee table")
    tab.drag("room", (0.5, 0.3), (0.45, 0.3), "right")
    ahead, right, _, turned, _ = position(tab)
    assert right > 0.3 and turned < -5
    tab.drag("plan", (0.5, 0.7), (0.5, 0.7))
    assert position(tab)[:2] != [ahead, right]
    tab.settle()
    tab.look("walked")


def test_the_browser_draws_what_the_output_shows(new_tab):
    (tab := new_tab())["style"].select_option("lit")
    tab.type("path", "forward=0.6m right=0.3m yaw=-25 pitch=-6")
    tab.settle()
    tab["scrub"].fill("47")
    output, drawn = tab.picture(), tab.picture("room")
    gate, stage = tab["gate"].bounding_box(), tab["room"].bounding_box()
    left, top = gate["x"] - stage["x"], gate["y"] - stage["y"]
    window = (left, top, left + gate["width"], top + gate["height"])
    framed = np.array(Image.fromarray(drawn).resize(output.shape[1::-1], 0, window), int)
    assert (np.abs(framed - output).max(axis=2) < 12).mean() > 0.93


def test_furniture_is_clicked_dragged_turned_replaced_and_undone(new_tab):
    before = (tab := new_tab()).scene()
    (table,) = named(before, "coffee table")
    top = pinhole.transform(
        table.centre + np.array([0, 0, 0.48 * table.size[2]]), before.sight.camera_from_scene
    )
    u, v, _ = pinhole.project(top, before.intrinsics)
    tab.drag("gate", (u, v), (u, v))
    expect(tab["selected"]).to_have_text("coffee table")
    tab.drag("gate", (u, v), (u + 0.1, v + 0.05))
    # Faster than the server answers: none of them may be lost.
    tab["turn-left"].evaluate("button => { for (let n = 0; n < 5; n++) button.click() }")
    (moved,) = named(after := tab.scene(), "coffee table")
    now = pinhole.project(
        top + before.sight.camera_from_scene[:3, :3] @ (moved.centre - table.centre),
        after.intrinsics,
    )
    assert now[:2] == pytest.approx([u + 0.1, v + 0.05], abs=0.01)
    assert (moved.heading - table.heading) % 360 == pytest.approx(75)
    tab.look("selected")
    tab.type("other-class", "ottoman")
    expect(tab["selected"]).to_have_text("ottoman")
    tab["new-class"].fill("vase")
    tab["relation"].select_option("on")
    tab.press("Add")
    expect(tab["selected"]).to_have_text("vase")
    tab.press("Delete")
    expect(tab["tools"]).to_be_hidden()
    tab.press("Undo")
    assert named(tab.scene(), "vase")[0].carrier == named(tab.scene(), "ottoman")[0].id
    tab.type("new-class", "sopha")
    tab.pick("sofa")
    tab.press("Add")
    expect(tab["message"]).to_contain_text("did you mean sofa")
    tab["undo"].evaluate("button => { for (let n = 0; n < 8; n++) button.click() }")
    assert np.array_equal(named(tab.scene(), "coffee table")[0].centre, table.centre)
    expect(tab["undo"]).to_be_disabled()


def test_refurnishing_keeps_edits_drops_the_selection_and_says_what_it_did(new_tab):
    (tab := new_tab()).pick("armchair")
    tab.press("Delete")
    tab.type("new-class", "stool")
    expect(tab["selected"]).to_have_text("stool")
    before = tab.scene()
    tab["objects"].get_by_role("button", name="invented").first.click()
    tab.press("Refurnish")
    expect(tab["message"]).to_contain_text("new pieces")
    expect(tab["tools"]).to_be_hidden()
    after = tab.scene()
    assert named(after, "stool") and not named(after, "armchair")
    assert [o.centre.tolist() for o in after.objects] != [o.centre.tolist() for o in before.objects]


def test_the_download_is_the_page_and_the_command_pixel_for_pixel(new_tab, tmp_path):
    (tab := new_tab()).pick("coffee table")
    tab.press("Delete")
    for keys in ("wwww", ["ArrowRight"] * 40):
        for key in keys:
            tab.page.keyboard.press(key)
        tab.press("Add keyframe")
    tab["generator"].select_option("wan")
    tab.type("frames", "5")
    tab.settle()
    tab.press("Play")
    expect(tab["scrub"]).to_have_value("4")
    photo = tmp_path / "photo.png"
    CliRunner().invoke(app, ["example", str(photo), "--picture"], catch_exceptions=False)
    for style in ("lit", "exemplar"):
        tab["style"].select_option(style)
        shown, files = tab.picture(), zipfile.ZipFile(tab.download("Download shot"))
        assert (decoded(files.read("images/0004.png")) == shown).all()
    tab.look("keyframes")
    command = [
        "predict",
        tab.download("Save scene"),
        "--path",
        tab["path"].input_value(),
        "--for",
        "wan",
    ]
    command += [
        "--frames",
        5,
        "--images",
        "exemplar",
        "--exemplar",
        photo,
        "--out",
        tmp_path / "out",
    ]
    assert CliRunner().invoke(app, [*map(str, command)], catch_exceptions=False).exit_code == 0
    theirs = {
        p.relative_to(tmp_path / "out").as_posix(): p for p in (tmp_path / "out").rglob("[!.]*.*")
    }
    assert (
        {name for name in files.namelist() if "." in name} == theirs.keys() >= {"control/depth.mp4"}
    )
    assert [name for name, path in theirs.items() if path.read_bytes() != files.read(name)] == []
    assert tab.download("Save GLB").read_bytes() == files.read("scene.glb")


def test_long_work_shows_progress_can_be_stopped_and_holds_up_no_tab(new_tab):
    slow, other = new_tab(), new_tab()
    slow["generator"].select_option("cosmos")
    slow.type("frames", "1001")
    slow.press("Download shot")
    expect(slow["jobs"].locator("progress[value]")).to_be_visible()
    other.pick("sofa")
    other.press("Delete")
    assert not named(other.scene(), "sofa") and named(slow.scene(), "sofa")
    slow.look("progress")
    slow["jobs"].locator("div", has_text="shot.zip").get_by_role("button", name="Stop").click()
    expect(slow["message"]).to_have_text("stopped")
    expect(slow["jobs"]).to_be_empty()
    other.page.reload()
    other.settle()
    assert not named(other.scene(), "sofa")
    other.press("Open", "living room")
    expect(other["objects"].get_by_role("button", name="sofa", exact=True)).to_be_visible()


def test_a_map_is_painted_with_any_class_by_name(new_tab):
    (tab := new_tab()).press("Paint", "Clear", "Build the room")
    expect(tab["message"]).to_contain_text("the canvas is empty")
    tab.press("Paint", "Empty room")
    assert tab["swatches"].get_by_role("button").count() == 151
    tab.type("search", "refri")
    tab.drag("map", (0.3, 0.35), (0.42, 0.78))
    tab.type("search", "bed")
    tab["tool"].select_option("brush")
    tab.drag("map", (0.5, 0.8), (0.8, 0.8))
    tab.press("Undo stroke")
    painted = tab.picture("map")
    tab.look("painting")
    tab.press("Build the room")
    expect(tab["objects"].get_by_role("button", name="refrigerator", exact=True)).to_be_visible()
    assert (tab.picture() == painted).all()
    assert len(np.unique(painted.reshape(-1, 3), axis=0)) == 4


def test_uploads_are_read_asked_about_or_refused_in_the_pages_words(new_tab, tmp_path):
    tab = new_tab()
    (tmp_path / "<b>notes.png").write_text("not a picture")
    strange = np.where(room()[..., None] == IDS["wall"], (9, 99, 199), (199, 9, 99)).astype(
        np.uint8
    )
    for path in (tmp_path / "<b>notes.png", save(tmp_path / "strange.png", strange)):
        tab.upload(path)
        expect(tab["problem"]).to_contain_text(path.name)
        assert not re.search("--|/tmp|uploaded", tab["problem"].text_content())
        tab.look("refused")
        tab.press("Close")
    ids = np.select([room() == IDS["floor"], room() == IDS["sofa"]], [1, 5]).astype(np.uint8)
    tab.upload(save(tmp_path / "ids.png", ids))
    expect(tab["choices"].get_by_role("button").nth(1)).to_be_visible()
    tab.look("choice")
    tab["choices"].get_by_role("button").nth(1).click()
    expect(tab["size"]).to_have_text("128 × 96")
    viewshift.lift(room(60, 100)).edit(action="relabel", name="sofa", to="bed").save(
        tmp_path / "a.scene"
    )
    tab.upload(tmp_path / "a.scene")
    expect(tab["size"]).to_have_text("100 × 60")
    assert (tab.picture() == PALETTE[IDS["bed"]]).all(axis=2).any()


def test_a_photo_is_segmented_and_pictured_by_its_pixels_or_by_a_prompt(new_tab, tmp_path):
    photo = np.dstack([texture(seed) for seed in range(3)])
    (tab := new_tab()).upload(save(tmp_path / "photo.png", photo))
    expect(tab["message"]).to_contain_text("read as a photo")
    tab["style"].select_option("exemplar")
    assert (tab.picture() == photo).all()
    tab.look("photo")
    tab.type("frames", "1")
    tab["style"].select_option("controlnet")
    expect(tab["message"]).to_contain_text("needs a prompt")
    tab.type("prompt", "a")
    tab["scrub"].dispatch_event("input")
    shown, files = tab.picture(), zipfile.ZipFile(tab.download("Download shot"))
    assert (decoded(files.read("images/0000.png")) == shown).all() and (shown != photo).any()


def test_only_our_own_page_is_served(new_tab, address):
    client = new_tab().page.request
    assert client.get(address, headers={"host": "example.test"}).status == 400
    plain = client.post(
        f"{address}/act", data='{"do": "resume"}', headers={"content-type": "text/plain"}
    )
    assert plain.json() == {"error": "requests must be JSON"}
    (tab := new_tab()).type("path", str(ROOT / "README.md"))
    expect(tab["message"]).to_contain_text("is not a preset")
