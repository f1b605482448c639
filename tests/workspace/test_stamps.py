import sys

import pytest
from commands import sh
from footage import write_params
from ruamel.yaml import YAML

from viewshift.core.errors import InputError
from viewshift.stages import check
from viewshift.workspace.graphs import GRAPHS
from viewshift.workspace.stamps import STAMPS, code_of, renew_stamp, stamp

USERS_CODE = {
    "mine/__init__.py": "",
    "mine/net.py": "import helpers\nfrom . import layers\nfrom viewshift import move\nWIDTH = 1\n",
    "mine/layers.py": 'def f():\n    """Old."""\n    return 1\n',
    "mine/plots.py": "SIZE = 1\n",
    "helpers.py": "RATE = 1\n",
}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for name, text in USERS_CODE.items():
        (tmp_path / name).write_text(text)
    write_params(tmp_path, {"model.name": "mine.net:Net"})


def written():
    return YAML(typ="safe").load(STAMPS)["code"][0]


@pytest.mark.parametrize(
    ("name", "text", "reruns"),
    [
        ("mine/layers.py", '\ufeff# New.\r\ndef f( ):\r\n\t"New."\r\n\treturn (1)\r\n', False),
        ("mine/layers.py", "def f():\n    return 1.0\n", True),
        ("helpers.py", "RATE = 2\n", True),
        ("mine/__init__.py", "import os\n", True),
        ("mine/plots.py", "SIZE = 2\n", False),
    ],
)
def test_a_users_edit_reruns_only_what_imports_it(tmp_path, name, text, reruns):
    check.main()
    before = written()
    (tmp_path / name).write_bytes(text.encode())
    check.main()
    changed = {stage for stage, value in written().items() if value != before[stage]}
    assert changed == ({"train", "evaluate"} if reruns else set())


def test_a_module_that_imports_by_name_depends_on_its_whole_package(tmp_path):
    (tmp_path / "mine/net.py").write_text("import importlib\nimportlib.import_module('x')\n")
    assert "mine.plots" in code_of("train")


def test_a_stage_has_only_the_code_that_it_imports():
    assert {"viewshift.scene.directing.moves", "helpers"} <= code_of("train").keys()
    assert "viewshift.model.baselines.unet" in code_of("row@unet").keys() - code_of("row@gvsnet")
    assert "viewshift.pipeline.annotation.tracking" in code_of("track").keys() - code_of("segment")
    for stage in ("scenes", "segmenter", "segment", "depth", "clean", "track", "pairs"):
        assert not [name for name in code_of(stage) if name.startswith("viewshift.model")]


@pytest.mark.parametrize("template", GRAPHS.values(), ids=GRAPHS)
def test_every_stage_tracks_its_own_stamp(template):
    for name, stage in YAML(typ="safe").load(template)["stages"].items():
        key = f"code.0.{name}" + "@${key}" * ("do" in stage)
        stage = stage.get("do", stage)
        assert stage.get("always_changed") or {"${stamps}": [key]} in stage["params"]


def test_a_stage_run_alone_records_the_code_that_ran(tmp_path):
    check.main()
    before = written()
    (tmp_path / "helpers.py").write_text("RATE = 3\n")
    renew_stamp("train")
    assert written() == before | {"train": stamp("train")} != before


def test_the_users_code_is_kept_with_the_experiment(tmp_path):
    check.main()
    copies = tmp_path / "data/viewshift/code"
    found = {str(path.relative_to(copies)): path.read_text() for path in copies.rglob("*.py")}
    assert found == {name: text for name, text in USERS_CODE.items() if "plots" not in name}


def test_a_syntax_error_names_its_file(tmp_path):
    (tmp_path / "helpers.py").write_text("def (")
    with pytest.raises(InputError, match=r"helpers\.py is not valid Python"):
        check.main()


def test_a_change_to_alignment_or_fusion_keeps_the_labels():
    for module, stage in (("alignment", "depth"), ("parallax", "depth"), ("fusion", "clean")):
        name = f"viewshift.pipeline.annotation.{module}"
        assert name in code_of(stage).keys() - code_of("segment")


@pytest.mark.parametrize("kept", [None, "[1]", '{"a": [1'])
def test_what_is_remembered_of_the_code_changes_no_stamp(tmp_path, kept):
    def checked():
        sh(tmp_path, sys.executable, "-m", "viewshift.stages.check")
        return written()

    first, memory = checked(), tmp_path / ".viewshift-cache/code.json"
    assert memory.exists()
    if kept is not None:
        memory.write_text(kept)
    assert checked() == first
    (tmp_path / "helpers.py").write_text("RATE = 2\n")
    assert checked()["train"] != first["train"]
