"""Before any long stage: check the params, protect the user's files, and write the stamps."""

import shutil
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.graph.params import checked_params, ignored_params
from viewshift.graph.upgrade import refuse_old_graph
from viewshift.workspace.common import DATA, user_path
from viewshift.workspace.graphs import stages
from viewshift.workspace.owning import refuse_foreign, writing_into
from viewshift.workspace.running import run
from viewshift.workspace.stamps import STAMPS, code_of, remembering_code, stamp, write_stamps

REPLACED_FIRST = ("data/segmenter", "data/depth_net", "data/scenes/viewshift")


def main() -> None:
    refuse_old_graph()
    params = checked_params()
    for note in ignored_params(params):
        print(f"note: {note}")
    if params.train.checkpoint == "packaged" and params.model.name != "lifted":
        raise InputError("train.checkpoint=packaged is a lifted model: set model.name=lifted")
    for name, network in (("segment", params.segment), ("depth", params.depth)):
        folder = user_path(network.model.removeprefix("fit:"))
        if any(folder.is_relative_to(user_path(out)) for out in REPLACED_FIRST):
            raise InputError(f"{name}.model: a stage replaces {folder}; name a copy of it")
    # DVC deletes a stage's outputs before it starts the stage, so only an earlier one can look.
    refuse_foreign(o for s in stages().values() if s.graph == "dvc.yaml" for o in s.out_paths())
    names = [name for name in stages() if name not in ("check", "row")]
    names += [f"row@{row}" for row in params.benchmark.rows]
    with remembering_code(), writing_into(DATA) as out:
        (folder := out / STAMPS.parent.name).mkdir()
        write_stamps({name: stamp(name) for name in names}, folder / STAMPS.name)
        _copy_users_code(code_of("train") | code_of("table"), folder / "code")


def _copy_users_code(files: dict[str, Path], folder: Path) -> None:
    """So that an experiment records it, whether or not git tracks it."""
    for module, path in files.items():
        if not module.startswith("viewshift."):
            packages = module.split(".")[: None if path.stem == "__init__" else -1]
            (copy := folder.joinpath(*packages, path.name)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(path, copy)


if __name__ == "__main__":
    run(main)
