"""A stage's stamp: a digest of its code, and of its inputs that lie outside DVC's view."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from ruamel.yaml import YAML

from viewshift.core.io.digest import digest, digest_files
from viewshift.model.config import BUILT_IN, PACKAGED, BenchmarkConfig, ModelConfig, TrainConfig
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.workspace.code import code_digest, files_used, remembering
from viewshift.workspace.common import (
    CACHE_FOLDER,
    DATA,
    read_params,
    section,
    user_path,
    workspace,
)
from viewshift.workspace.custom_model import benchmark_row, homes_of, start_weights
from viewshift.workspace.graphs import stages
from viewshift.workspace.plans import NETWORKS, network_plan

STAMPS = DATA / "viewshift" / "stamps.yaml"


def remembering_code() -> AbstractContextManager[None]:
    return remembering(workspace() / CACHE_FOLDER / "code.json")


def stamp(name: str) -> str:
    """`name` is DVC's, such as `train` or `row@unet`."""
    return digest(code_digest(code_of(name)), *_outside_inputs(name))


def code_of(name: str) -> dict[str, Path]:
    models = _models_used(name)
    modules = [BUILT_IN.get(model, model).partition(":")[0] for model in models]
    return files_used([stages()[name.partition("@")[0]].module, *modules], homes_of(models))


def _models_used(name: str) -> list[str]:
    """They are imported by name, which no import statement shows."""
    stage, _, row = name.partition("@")
    if stage in ("train", "evaluate"):
        return [section("model", ModelConfig).name, *["lifted"] * (stage == "evaluate")]
    if stage in ("row", "table"):
        rows = [row] if row else section("benchmark", BenchmarkConfig).rows
        return [benchmark_row(one).model.name for one in rows]
    return []


def _outside_inputs(name: str) -> list[object]:
    """`check` runs every time, so what is slow to import is imported only if it is needed."""
    if name in NETWORKS:
        return [network_plan(name)]
    if name == "scenes" and (furniture := section("scenes", ScenesConfig).furniture):
        from viewshift.pipeline.scenes.stock import mesh_files

        files = mesh_files(user_path(furniture))
        return [digest_files(files), *(path.parent.name for path in files)]
    if name == "spade" and (source := read_params().get("spade", {}).get("source")):
        from viewshift.pipeline.perception.stills import find_stills

        stills = find_stills(user_path(source), "labels")
        return [digest_files(f for s in stills.train + stills.test for f in (s.image, s.truth))]
    weights = None
    if name == "train":
        weights = start_weights(section("train", TrainConfig))
    if name == "evaluate":
        weights = PACKAGED
    if name == "table" and (factored := section("benchmark", BenchmarkConfig).factored):
        weights = PACKAGED.with_stem("factored") if factored == "packaged" else user_path(factored)
    return [digest_files([weights])] if weights and weights.is_file() else []


def write_stamps(stamps: dict[str, str], path: Path) -> None:
    """In a list, which `dvc exp show` gives one column and not one for each stage."""
    lines = [f'    {name}: "{value}"\n' for name, value in stamps.items()]
    # Not in place: the old file may be a link into DVC's cache.
    unfinished = path.with_name(f".viewshift-unfinished-{os.getpid()}")
    unfinished.write_text("".join(["code:\n  -\n", *lines]), encoding="utf-8", newline="\n")
    unfinished.replace(path)


def renew_stamp(name: str) -> None:
    """`dvc repro -s` skips `check`. DVC must still record the code that really ran."""
    stamps = YAML(typ="safe").load(STAMPS)["code"][0] if STAMPS.is_file() else {}
    if name in stamps and stamps[name] != (current := stamp(name)):
        write_stamps(stamps | {name: current}, STAMPS)
