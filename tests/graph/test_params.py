import re
import tomllib
from contextlib import chdir

import pytest
from commands import sh
from footage import ROOT, write_params
from packaging.requirements import Requirement
from ruamel.yaml import YAML

from viewshift.core.errors import InputError
from viewshift.graph import derived
from viewshift.graph.params import Params, checked_params, ignored_params
from viewshift.workspace.graphs import stages

yaml = YAML(typ="safe")


def test_the_derived_files_are_fresh():
    """If not, run `make derived`. Runs leave their own values in params.yaml and dvc.lock."""
    assert (ROOT / "docs/params.md").read_text() == derived.params_page()
    assert yaml.load(derived.params_yaml()) == Params().model_dump(mode="json")
    if (ROOT / "params.yaml").read_text() != derived.params_yaml():
        assert sh(ROOT, "git", "show", "HEAD:params.yaml") == derived.params_yaml()
    for name, stage in yaml.load(ROOT / "dvc.lock")["stages"].items():
        assert {out["path"] for out in stage["outs"]} == {*stages()[name].outs}


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({}, []),
        ({"model.name": "paper", "model.heads": 2, "model.refine": False}, []),
        ({"model.name": "unet", "model.heads": 2, "model.width": 64}, ["model.heads"]),
        ({"model.name": "lifted", "model.refine": False}, ["model.refine"]),
        (
            {"data.source": "x", "scenes.clips": 9, "depth.steps": 9},
            ["scenes.clips", "depth.steps"],
        ),
        ({"benchmark.rows": {"u": {"name": "unet", "blocks": 1}}}, ["benchmark.rows.u.blocks"]),
    ],
)
def test_a_param_with_no_effect_is_named(tmp_path, changes, named):
    write_params(tmp_path, changes)
    with chdir(tmp_path):
        assert [note.split()[0] for note in ignored_params(checked_params())] == named


def test_a_row_that_names_a_checkpoint_is_refused(tmp_path):
    write_params(tmp_path, {"benchmark.rows": {"mine": {"train": {"checkpoint": "a"}}}})
    with chdir(tmp_path), pytest.raises(InputError, match="every row trains from scratch"):
        checked_params()


def test_requirements_pin_what_pyproject_ranges():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = [
        Requirement(text)
        for group in (project["dependencies"], *project["optional-dependencies"].values())
        for text in group
    ]
    pins = dict(
        re.findall(r"^([\w.-]+)\S*==(\S+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    )
    assert {one.name for one in ranges} == {*pins}
    assert all(pins[one.name] in one.specifier for one in ranges)
