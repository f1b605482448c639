import re
import tomllib

import pytest
from footage import ROOT
from packaging.requirements import Requirement
from pydantic import BaseModel
from ruamel.yaml import YAML
from stage_imports import files_used

from viewshift.core.training.schedule import Schedule
from viewshift.stages.check import Params

yaml = YAML(typ="safe")
STAGES = [
    stage.get("do", stage)
    for folder in (".", "benchmarks", "applications")
    for stage in yaml.load(ROOT / folder / "dvc.yaml")["stages"].values()
]


def module_of(stage):
    return re.findall(r"viewshift\.stages\.([\w.]+)", str(stage["cmd"]))[-1].replace(".", "/")


@pytest.mark.parametrize("stage", STAGES, ids=module_of)
def test_a_stage_lists_exactly_the_code_that_it_imports(stage):
    listed = set()
    for dep in stage["deps"]:
        if dep.startswith("${code}/"):
            path = ROOT / dep.removeprefix("${code}/")
            is_package = (path / "__init__.py").exists()
            listed |= {
                str(p.relative_to(ROOT)) for p in (path.glob("[!_]*") if is_package else [path])
            }
    assert listed == files_used(module_of(stage))


def test_params_yaml_holds_every_param_at_its_default():
    params = yaml.load(ROOT / "params.yaml")
    rows = {"rows": params["benchmark"]["rows"]}
    defaults = Params.model_validate(dict.fromkeys(params, {}) | {"benchmark": rows})  # noqa: RUF024
    assert params == defaults.model_dump(mode="json")


def test_every_param_is_documented():
    def names(kind, prefix):
        for name, field in kind.model_fields.items():
            nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
            yield from names(field.annotation, f"{prefix}{name}.") if nested else [prefix + name]

    documented = re.findall(r"`([\w.]+)`", (ROOT / "docs/params.md").read_text())
    documented += [
        f"{s}.{key}" for s in ("spade", "topview", "factored") for key in Schedule.model_fields
    ]
    assert {*names(Params, "")} - {*documented} == set()


def test_requirements_pin_what_pyproject_ranges():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = [
        Requirement(text)
        for group in (project["dependencies"], *project["optional-dependencies"].values())
        for text in group
    ]
    pins = dict(
        re.findall(r"^(\S+)==(\S+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    )
    assert {one.name for one in ranges} == {*pins}
    assert all(pins[one.name] in one.specifier for one in ranges)
