"""`viewshift upgrade`: bring a workspace's graph, params and outputs up to this release."""

import json
import shutil
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from viewshift.core.errors import InputError
from viewshift.core.io.text import read_text
from viewshift.graph.derived import (
    EMPTY_LISTING,
    default_params,
    first_lock,
    to_yaml,
    write_files,
)
from viewshift.graph.init import COPIED
from viewshift.graph.params import checked_params
from viewshift.workspace.common import DATA, OWN
from viewshift.workspace.graphs import GRAPHS, stages
from viewshift.workspace.networks import STILLS, STILLS_NOTE, note_stills
from viewshift.workspace.owning import WRITTEN, foreign_files, list_files

OLD_MARK, BACKUP = "${code}/", ".0.1.0"
NESTED = ("segmenter", "depth_net", "segment", "depth", "clean", "track", "frames", "kitti")
STAY = {DATA / stage / "_skipped.json" for stage in ("segment", "depth", "clean", "track")}


def refuse_old_graph() -> None:
    if Path("dvc.yaml").is_file() and OLD_MARK in read_text(Path("dvc.yaml")):
        raise InputError("viewshift 0.1.0 wrote this workspace; run `viewshift upgrade` in it")


def upgrade_workspace() -> list[str]:
    """What was done, a line each. Nothing is deleted, and a second call does nothing."""
    if not (Path("dvc.yaml").is_file() and Path(".dvc").is_dir()):
        raise InputError("this is not a workspace; run the command in the folder of its dvc.yaml")
    checked_params()
    done = _move_outputs() + _add_params() + _add_ignores()
    for name, template in GRAPHS.items():
        if Path(name).is_file() and OLD_MARK in read_text(Path(name)):
            done += _replace_graph(Path(name), template)
    return done


def _add_params() -> list[str]:
    params, added = YAML().load(read_text(Path("params.yaml"))), []

    def add(values: Any, defaults: dict[str, Any], prefix: str) -> None:
        for key, default in defaults.items():
            if key not in values:
                values[key] = default
                added.append(f"{prefix}{key}")
            elif isinstance(default, dict) and key != "rows":
                add(values[key], default, f"{prefix}{key}.")

    add(params, default_params(), "")
    if added:
        write_files(Path(), {"params.yaml": to_yaml(params)})
    return [f"params.yaml: added {', '.join(added)}"] * bool(added)


def _add_ignores() -> list[str]:
    path, ours = Path(".dvcignore"), read_text(COPIED[".dvcignore"])
    theirs = read_text(path).splitlines() if path.exists() else []
    if {*ours.splitlines()} <= {*theirs}:
        return []
    own = "".join(f"{line}\n" for line in theirs if line not in ours.splitlines())
    write_files(Path(), {".dvcignore": ours + own})
    return [".dvcignore: added the patterns that protect your files"]


def _replace_graph(path: Path, template: Path) -> list[str]:
    """The user's own stages and vars are carried over."""
    old, text = YAML().load(read_text(path).replace("${python}", "python")), read_text(template)
    if own := {name: stage for name, stage in old["stages"].items() if name not in stages()}:
        new = YAML().load(text)
        new["stages"].update(own)
        new["vars"] += [v for v in old["vars"] if v not in new["vars"] and not _is_our_var(v)]
        for stage in (stage.get("do", stage) for stage in own.values()):
            stage["deps"] = [dep for dep in stage.get("deps", []) if OLD_MARK not in dep]
        text = to_yaml(new)
    lock = path.with_suffix(".lock")
    locked = YAML().load(read_text(lock))["stages"] if lock.exists() else {}
    is_root = path.parent == Path()
    fresh: Any = YAML().load(first_lock()) if is_root else {"schema": "2.0", "stages": {}}
    fresh["stages"].update({name: one for name, one in locked.items() if name.split("@")[0] in own})
    for file in filter(Path.exists, (path, lock)):
        _back_up(file)
    write_files(Path(), {str(lock): to_yaml(fresh), EMPTY_LISTING: "[]", str(path): text})
    kept = f", with your stages {', '.join(own)}" * bool(own)
    return [f"{path}: replaced{kept}. The old one is {path}{BACKUP}"]


def _is_our_var(entry: object) -> bool:
    return json.dumps(entry).startswith(('{"code"', '{"python"'))


def _back_up(path: Path) -> None:
    backup = path.with_name(path.name + BACKUP)
    if backup.exists() and backup.read_bytes() != path.read_bytes():
        raise InputError(f"{backup} is in the way; move it elsewhere")
    shutil.copyfile(path, backup)


def _move_outputs() -> list[str]:
    """0.1.0's outputs are the files that DVC's cache holds too. Any others stay where they are."""
    if not (DATA / "plans").is_dir():
        return []
    moves = [(DATA / name, DATA / name / OWN) for name in NESTED]
    moves += [(DATA / "scenes" / "stills", DATA / "scenes" / OWN)]
    moves += [(folder, folder) for folder in (DATA / "pairs", DATA / "scenes" / "tours")]
    done = []
    for old, new in moves:
        files = {path for path in old.rglob("*") if path.is_file()}
        if not files or (new / WRITTEN).exists() or (new != old and new.exists()):
            continue
        if others := {*foreign_files(old)}:
            done.append(f"{old}: left {len(others)} files that DVC's cache does not know")
        if not (ours := files - others - STAY):
            continue
        moved = [new / file.relative_to(old) for file in sorted(ours)]
        for file, target in zip(sorted(ours), moved, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            file.rename(target)
        list_files(new, moved)
        done += [f"{old}: moved {len(ours)} files into {new}"] * (new != old)
    _complete_scenes()
    return done


def _complete_scenes() -> None:
    """For real footage 0.1.0 wrote neither folder, and `dvc commit` needs both."""
    for folder in (DATA / "scenes" / "tours", STILLS):
        if not folder.exists():
            folder.mkdir(parents=True)
            list_files(folder, [])
    if not (STILLS / STILLS_NOTE).exists() and not any(foreign_files(STILLS)):
        note_stills(STILLS)
        list_files(STILLS, (f for f in STILLS.rglob("*") if f.is_file() and f.name != WRITTEN))
