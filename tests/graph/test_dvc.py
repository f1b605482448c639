"""The pipeline under real DVC, in a copy of this checkout and from an installed wheel."""

import json
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from commands import commit_all, copy_checkout, sh, stages_run
from footage import ROOT, TINY_PARAMS, write_params
from ruamel.yaml import YAML

USERS_FILES = [
    "data/train/walk/0001.jpg",
    "data/depth/0001.png",
    "data/scenes/kitchen.mp4",
    "data/index/notes.txt",
    "reports/mine.html",
]
CODE = "model/evaluation/metrics.py"
CUSTOM_MODEL = """
import torch
from viewshift.model.base import LayoutModel, Losses

class Lazy(LayoutModel):
    def __init__(self, config):
        super().__init__(config)
        self.weight = torch.nn.Parameter(torch.ones(()))

    def losses(self, query, target):
        return Losses({"size": self.weight**2})

    def predict(self, query):
        return query.layout
"""


def plant(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def are_whole(folder, names):
    return all((folder / name).read_text() == name for name in names)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("checkout"))
    write_params(folder, TINY_PARAMS)
    commit_all(folder)
    plant(folder, USERS_FILES)
    return folder, sh(folder, "dvc", "exp", "run", "-n", "first")


@pytest.fixture
def checkout(first_run):
    folder, _ = first_run
    before = {name: (folder / name).read_bytes() for name in ("params.yaml", "dvc.lock", CODE)}
    yield folder
    for name, content in before.items():
        (folder / name).write_bytes(content)
    sh(folder, "dvc", "checkout", "dvc.yaml", "--force")


def test_one_command_goes_from_nothing_to_a_report(first_run):
    folder, output = first_run
    assert len(stages_run(output)) == 12 and "warning" not in output.lower(), output
    metrics = json.loads((folder / "reports/metrics.json").read_text())
    for method in ("model", "packaged", "copy", "plane", "depth", "real"):
        assert all(
            metrics[method][key] >= 0 for key in ("miou", "accuracy", "fid", "vsc", "miou_true")
        )
    scored = pd.read_parquet(folder / "reports/pairs.parquet")
    assert (scored.method == "model").sum() == len(pd.read_parquet(folder / "data/pairs/test"))
    page = (folder / "reports/index.html").read_text()
    assert "idf1_on_true_masks" in page and not re.search(r'(src|href)="(?!data:)', page)
    assert "model.miou" in sh(folder, "dvc", "metrics", "show")
    assert "mIoU by size of move" in sh(folder, "dvc", "plots", "show", "--json")


def test_files_that_users_keep_beside_the_outputs_are_left_alone(first_run):
    assert are_whole(first_run[0], USERS_FILES)


@pytest.mark.parametrize("command", [["repro"], ["exp", "run"]])
def test_files_inside_an_output_stop_the_run_and_are_kept(checkout, command):
    inside = [
        "data/pairs/train/mine.parquet",
        "data/pairs/mine/part-00.parquet",
        "data/depth/viewshift/a.png",
    ]
    inside += ["data/scenes/tours/frames/kitchen/1.jpg", "data/viewshift/notes.txt"]
    plant(checkout, inside)
    write_params(checkout, {"scenes.seed": 1})
    output = sh(checkout, "dvc", *command, ok=False)
    assert "notes.txt is in the way" in output and "Traceback" not in output
    assert are_whole(checkout, inside + USERS_FILES)
    for name in inside:
        (checkout / name).unlink()


def test_dvc_sees_every_file_that_the_stages_wrote(first_run):
    folder, _ = first_run
    locked = YAML().load(folder / "dvc.lock")["stages"].values()
    counts = {out["path"]: out["nfiles"] for s in locked for out in s["outs"] if "nfiles" in out}
    on_disk = {name: sum(p.is_file() for p in (folder / name).rglob("*")) for name in counts}
    assert len(counts) == 11 and counts == on_disk


def test_comments_rerun_nothing_and_code_reruns_the_stages_that_use_it(checkout):
    edit(checkout / CODE, '"""The measures', '# A comment.\n"""All the measures')
    assert stages_run(sh(checkout, "dvc", "repro")) == set()
    edit(checkout / CODE, "BOOTSTRAP_ROUNDS = 500", "BOOTSTRAP_ROUNDS = 50")
    assert stages_run(sh(checkout, "dvc", "repro")) == {"evaluate"}


def test_a_colleagues_clone_is_up_to_date(first_run, tmp_path):
    folder, clone = first_run[0], copy_checkout(tmp_path / "clone")
    for name in ("params.yaml", "dvc.lock"):
        shutil.copy(folder / name, clone)
    shutil.copytree(folder / ".dvc/cache", clone / ".dvc/cache", dirs_exist_ok=True)
    commit_all(clone)
    sh(clone, "dvc", "checkout", "dvc.yaml")
    assert stages_run(sh(clone, "dvc", "repro", "--no-run-cache")) == set()


def test_the_readme_example_draws_a_pair(first_run, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    (code,) = re.findall(
        r"```python\n(import io.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    )
    with chdir(first_run[0]):
        exec(code, {})
        assert Path("pair.png").stat().st_size > 1000
        Path("pair.png").unlink()


def test_the_default_heads_record_an_experiment_without_retraining(checkout):
    # Nor does it matter where the work would run.
    overrides = ["-Smodel.heads=4", "-Srun.workers=3", "-Srun.devices=2"]
    assert stages_run(sh(checkout, "dvc", "exp", "run", "-n", "four", *overrides)) == set()
    header = sh(checkout, "dvc", "exp", "show", "--csv").splitlines()[0]
    assert "model.miou" in header and len(header.split(",")) < 200
    sh(checkout, "dvc", "exp", "run", "-n", "unscored", "-Smodel.name=unet", "check")
    table = sh(checkout, sys.executable, "-m", "viewshift", "compare")
    assert re.search(r"unscored +\S+ +- +-", table), table
    assert re.search(r"four +run.workers=3 +0\.\d{3}", table) and "model.heads" not in table
    assert max(map(len, table.splitlines())) <= 100


@pytest.mark.parametrize(("heads", "flags"), [(2, []), (1, ["--temp"])])
def test_other_heads_rerun_only_training_and_evaluation(checkout, heads, flags):
    before = (checkout / "data/train/model.safetensors").read_bytes()
    output = sh(checkout, "dvc", "exp", "run", *flags, "-S", f"model.heads={heads}")
    assert stages_run(output) == {"train", "evaluate"}
    # A --temp experiment leaves the workspace as it was.
    assert ((checkout / "data/train/model.safetensors").read_bytes() == before) == bool(flags)


@pytest.mark.parametrize(
    ("override", "name"),
    [
        ("+model.heds=4", "model.heds"),
        ("model.heads=3", "model.heads"),
        ("train.checkpoint=no", "train.checkpoint"),
        ("train.checkpoint=packaged", "set model.name=lifted"),
    ],
)
def test_a_bad_param_fails_by_name_before_any_long_stage(checkout, override, name):
    output = sh(checkout, "dvc", "exp", "run", "-S", override, "-S", "scenes.seed=1", ok=False)
    assert re.search(rf"^error: .*{name}", output, re.MULTILINE) and "Traceback" not in output
    assert "viewshift.stages.scenes" not in output


def test_the_benchmark_takes_an_outside_model(checkout):
    (checkout / "mine.py").write_text(CUSTOM_MODEL)
    rows = {"paper": {"name": "paper"}, "lazy": {"name": "mine:Lazy", "train": {"steps": 2}}}
    small = {"rows": rows, "seeds": 2, "steps": 4, "rates": [1, 2], "doublings": 0, "max_pairs": 8}
    write_params(checkout, {f"benchmark.{name}": value for name, value in small.items()})
    edit(checkout / "pipeline/scenes/fixed_pairs.py", "= 100, 13,", "= 2, 13,")
    sh(checkout, "dvc", "repro", "benchmarks/dvc.yaml")
    results = json.loads((checkout / "reports/benchmark/metrics.json").read_text())
    for near, far in (("near", "far"), ("fixed_near", "fixed_far")):
        assert results[near]["lazy"]["miou"] == results[near]["copy"]["miou"]
        assert results[near]["copy"]["fingerprint"] != results[far]["copy"]["fingerprint"]
        assert results[near]["paper"]["seeds"] == 2
    assert results["steps"] == {"paper": 4, "lazy": 2} and results["near"]["factored"]["uses_image"]
    assert len(results["training"]["paper"]["rates_tried"]) == 2


def test_an_application_trains_and_scores_through_its_own_stages(checkout):
    small = {"homes": 3, "steps": 3, "batch": 2, "width": 8, "validations": 1}
    write_params(checkout, {f"factored.{name}": value for name, value in small.items()})
    sh(checkout, "dvc", "repro", "applications/dvc.yaml:factored_evaluate")
    scores = json.loads((checkout / "reports/factored/metrics.json").read_text())
    assert scores["true boxes"]["class_average"]["voxel_iou"] > 0.3
    assert len(scores["our boxes"]["model"]) == 6


def test_a_wheel_runs_outside_the_checkout_on_footage_beside_the_workspace(tmp_path, annotated):
    source, site, work = copy_checkout(tmp_path / "source"), tmp_path / "site", tmp_path / "my work"
    sh(source, sys.executable, "-m", "build", "--no-isolation")
    (wheel,) = source.glob("dist/*.whl")
    sh(
        tmp_path,
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        wheel,
    )
    assert {path.name for path in site.iterdir() if "dist-info" not in path.name} == {
        "bin",
        "viewshift",
    }
    assert (site / "viewshift/model/weights/lifted.safetensors").is_file()
    assert (site / "viewshift/model/evaluation/templates/report.html").is_file()

    def installed(folder, *command, ok=True):
        return sh(folder, *command, ok=ok, PYTHONPATH=str(site))

    installed(tmp_path, sys.executable, "-m", "viewshift", "init", work)
    sh(work, "git", "grep", "--fixed-strings", "-e", site, "-e", sys.prefix, ok=False)
    assert "already has" in installed(
        tmp_path, sys.executable, "-m", "viewshift", "init", work, ok=False
    )
    shutil.copytree(annotated / "data/scenes/tours", tmp_path / "footage")
    write_params(
        work, {"data.source": "../footage", "segment.model": "given", "depth.model": "given"}
    )
    installed(work, "dvc", "repro", "pairs")
    assert len(pd.read_parquet(work / "data/pairs/train")) > 0
    assert str(tmp_path) not in (work / "dvc.lock").read_text()
    output = installed(work, "dvc", "exp", "run", "--temp", "-S", "data.test_share=0.6", "pairs")
    assert re.findall(r"(\d+) clips to do", output) == ["0"] * 5
