"""The studio, driven in Chromium as a visitor would."""

import io
import shutil
import socket
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from footage import ROOT, room, save
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.inputs.examples import example

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, "-m", "viewshift", "studio", "--port", str(port)], cwd=ROOT
    ) as server:
        for _ in range(240):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}"
        server.kill()


@pytest.fixture
def page(address):
    elsewhere = []

    def keep_local(route):
        elsewhere.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page = browser.new_page(viewport={"width": 1400, "height": 1400})
        page.route(lambda url: url.startswith("http") and not url.startswith(address), keep_local)
        page.goto(address)
        expect(page.locator("#legend")).to_contain_text("cushion")
        yield page
        browser.close()
    assert elsewhere == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shown(page):
    source = page.locator("#view img").get_attribute("src")
    return np.array(Image.open(io.BytesIO(page.request.get(source).body())).convert("RGB"))


def changed_by(page, act):
    before = page.locator("#view img").get_attribute("src")
    act()
    expect(page.locator("#view img")).not_to_have_attribute("src", before)
    return shown(page)


def columns_of(picture, name):
    return np.nonzero((picture == PALETTE[IDS[name]]).all(axis=2))[1]


def upload(page, path):
    page.get_by_role("tab", name="Upload").click()
    page.get_by_role("tabpanel").locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_role("tabpanel").locator(".file-preview")).to_be_visible()
    press(page, "Open")


def test_upload_move_edit_resample_and_download(page, tmp_path):
    layout = room(432, 768)
    first = changed_by(page, lambda: upload(page, save(tmp_path / "room.png", layout)))
    assert (first == PALETTE[layout]).all()

    turned = changed_by(page, lambda: page.get_by_label("number input for yaw").fill("15"))
    assert columns_of(turned, "painting").mean() < columns_of(first, "painting").mean() - 60

    box = page.locator("#view img").bounding_box()
    page.mouse.click(box["x"] + 0.52 * box["width"], box["y"] + 0.34 * box["height"])
    expect(page.locator("#status")).to_contain_text("painting")
    assert len(columns_of(changed_by(page, lambda: press(page, "Delete")), "painting")) == 0

    press(page, "Make the path")
    with page.expect_download(timeout=60_000) as download:
        page.locator("#download a").click(timeout=60_000)
    with zipfile.ZipFile(download.value.path()) as archive:
        assert "labels/0047.png" in archive.namelist()
        start = np.array(Image.open(archive.open("labels/0000.png")))
    assert (start == np.where(layout == IDS["painting"], IDS["wall"], layout)).all()

    changed_by(page, lambda: page.get_by_label("number input for yaw").fill("70"))
    changed_by(page, lambda: press(page, "Resample the unseen parts"))


def test_a_painting_becomes_the_scene(page):
    page.get_by_role("tab", name="Paint").click()
    canvas = page.locator("#canvas canvas").first
    canvas.scroll_into_view_if_needed()
    page.locator("#canvas").get_by_label("Brush", exact=True).click()
    box = canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.4
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 120, y, steps=8)
    page.mouse.up()
    press(page, "Use this painting")
    expect(page.locator("#legend")).not_to_contain_text("cushion")
    assert page.locator("#legend").inner_text().replace("■", "").split() == [
        "wall",
        "floor",
        "ceiling",
        "sofa",
    ]


def test_a_bad_upload_is_explained_and_the_scene_kept(page, tmp_path):
    upload(page, save(tmp_path / "odd.png", np.full((9, 9), 200, np.uint8)))
    expect(page.get_by_text("holds the value 200")).to_be_visible()
    expect(page.locator("#legend")).to_contain_text("cushion")


def test_an_examples_photo_follows_the_camera_and_spade_can_take_over(page):
    source = page.locator("#view img").get_attribute("src")
    page.get_by_label("picture", exact=True).check()
    expect(page.locator("#view img")).not_to_have_attribute("src", source)
    assert (shown(page) == example("living-room").photo).all()
    source = page.locator("#view img").get_attribute("src")
    page.get_by_role("tab", name="Pictures").click()
    press(page, "Make pictures")
    expect(page.locator("#view img")).not_to_have_attribute("src", source)
    assert 0 < np.abs(shown(page) - example("living-room").photo.astype(int)).mean() < 40
