import cv2
import numpy as np
import pytest
from footage import save, texture

from viewshift.apps.topview import kitti, places


def street(seed, left=0, zoom=1.0):
    part = texture(seed, 96, 800)[: round(96 / zoom), left : left + round(320 / zoom)]
    return cv2.resize(part, (320, 96))


@pytest.fixture(autouse=True)
def few_features(monkeypatch):
    monkeypatch.setattr(places, "WIDTH", 320)
    monkeypatch.setattr(places, "FEATURES", 400)


def test_overlapping_views_chain_into_one_group_and_others_stand_alone(tmp_path):
    views = {"a": street(0), "b": street(1), "c": street(0, 400), "d": street(0, 200)}
    views |= {"e": street(1, 40, zoom=1.4) // 2, "f": street(2), "g": street(2)[:, ::-1]}
    views |= dict.fromkeys("hi", np.zeros((96, 320), np.uint8))
    for name, view in views.items():
        save(tmp_path / f"training/image_2/{name}.jpg", view)
    for name in [*views, "z"]:
        save(tmp_path / f"KITTI_semantics_GT/{name}_occ_map.png", np.ones((64, 64), np.uint8))
    samples, orphans = kitti.find_samples(tmp_path)
    assert "".join(sample.group for sample in samples) == "abaabfghi" and orphans == ["z_occ_map"]


def test_a_large_source_is_matched_by_shortlist_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "PAIR_BUDGET", 0)
    monkeypatch.setattr(places, "MIN_CANDIDATES", 2)
    compared, real = [], places._inliers
    monkeypatch.setattr(places, "_inliers", lambda *pair: compared.append(1) or real(*pair))
    pictures = {
        f"{seed}-{left}": save(tmp_path / f"{seed}-{left}.png", street(seed, left))
        for seed in range(10)
        for left in (0, 60)
    }
    found = places.find_places(pictures)
    assert found == {name: f"{name[0]}-0" for name in pictures} and len(compared) <= 40
    assert places.find_places(dict(reversed(pictures.items()))) == found


def test_no_picture_and_one_picture(tmp_path):
    assert places.find_places({}) == {}
    assert places.find_places({"a": save(tmp_path / "a.png", street(0))}) == {"a": "a"}
