from pathlib import Path

import pytest

from viewshift.core.errors import InputError
from viewshift.workspace.owning import writing_into


@pytest.fixture(autouse=True)
def _workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stage(*names):
    with writing_into(Path("data")) as out:
        for name in names:
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).write_text(" ".join(names))


def files():
    return {str(p): p.read_text() for p in Path("data").rglob("[!.]*") if p.is_file()}


def test_a_stage_replaces_its_own_files_and_leaves_those_beside_them():
    stage("one", "folder/a")
    Path("data/mine").write_text("mine")
    Path("data/folder/.DS_Store").touch()
    stage("one", "folder/b")
    assert files() == {"data/mine": "mine"} | dict.fromkeys(
        ["data/one", "data/folder/b"], "one folder/b"
    )


@pytest.mark.parametrize("name", ["one", "folder/a", "folder/mine", "new/a"])
def test_a_file_that_a_user_wrote_or_changed_stops_it(name):
    stage("one", "folder/a")
    Path("data", name).parent.mkdir(exist_ok=True)
    Path("data", name).write_text("mine")
    before = files()
    with pytest.raises(InputError, match=f"data/{name} is in the way"):
        stage("one", "folder/a", "new/a")
    assert files() == before


def test_a_link_to_the_users_folder_stops_it(tmp_path):
    stage("folder/a")
    (tmp_path / "footage").mkdir()
    Path("data/folder/link").symlink_to(tmp_path / "footage")
    with pytest.raises(InputError, match="link is in the way"):
        stage("folder/a")


def test_a_stage_that_fails_changes_nothing():
    stage("folder/a")
    with pytest.raises(ZeroDivisionError), writing_into(Path("data")) as out:
        (out / "folder").mkdir()
        raise ZeroDivisionError
    assert files() == {"data/folder/a": "folder/a"} and len([*Path("data").iterdir()]) == 1
