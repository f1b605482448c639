"""Files that follow from the params' classes and from the graph. `make derived` writes them."""

import ast
import io
import json
from collections.abc import Iterator
from inspect import cleandoc, getsource
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML

from viewshift.graph.params import Params
from viewshift.workspace.graphs import TEMPLATES, stages

EMPTY_FOLDER = "d751713988987e9331980363e24189ce.dir"
"""DVC's hash of a folder with no files. Its cache holds the listing, `[]`, under that name."""
EMPTY_LISTING = f".dvc/cache/files/md5/{EMPTY_FOLDER[:2]}/{EMPTY_FOLDER[2:]}"


def to_yaml(values: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 100
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(values, text)
    return text.getvalue()


def default_params() -> Any:
    """As YAML's own nodes, with lists and the benchmark's rows on a line each."""
    params = Params().model_dump(mode="json")
    for section in params.values():
        section.update({k: _on_one_line(v) for k, v in section.items() if isinstance(v, list)})
    rows = params["benchmark"]["rows"]
    rows.update({name: _on_one_line(changes) for name, changes in rows.items()})
    return params


def _on_one_line(value: object) -> Any:
    return YAML().load(json.dumps(value))


def params_yaml() -> str:
    return "# Every param is described in docs/params.md.\n" + to_yaml(default_params())


def params_page() -> str:
    parts, shown = [(TEMPLATES / "params.md").read_text(encoding="utf-8")], dict[type, str]()
    for name, section in Params():
        if first := shown.get(type(section)):
            parts.append(f"## `{name}`\n\nAs `{first}`.\n")
            continue
        shown[type(section)] = name
        table = "\n".join(["| Param | Default | Meaning |", "|---|---|---|", *_rows(name, section)])
        parts.append(f"## `{name}`\n\n{cleandoc(section.__doc__)}\n\n{table}\n")
    return "\n".join(parts)


def _rows(prefix: str, section: BaseModel) -> Iterator[str]:
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from _rows(f"{prefix}.{name}", value)
            continue
        # A subclass that changes only a default keeps the description.
        kinds = (kind for kind in type(section).__mro__ if issubclass(kind, BaseModel))
        meaning = next(filter(None, (_docstrings(kind).get(name) for kind in kinds)))
        default = json.dumps(value).strip('"')
        shown = f"`{default}`" if len(default) < 40 else "See `params.yaml`"
        yield f"| `{prefix}.{name}` | {shown} | {' '.join(meaning.split()).removesuffix('.')} |"


def _docstrings(kind: type) -> dict[str, str]:
    """Of its fields. pydantic can read them too, but would do so at the start of every command."""
    found = {}
    for pair in pairwise(ast.parse(getsource(kind)).body[0].body):  # type: ignore[attr-defined]
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = text
    return found


def first_lock() -> str:
    """A `dvc.lock` for a graph that has not run.

    With no hash for an output, `dvc exp run` warns, and deletes whatever lies at its path.
    """
    entries = {
        name: {
            "cmd": "not run yet",
            "outs": [
                {"path": out, "hash": "md5", "md5": "f" * 32 if Path(out).suffix else EMPTY_FOLDER}
                for out in sorted(stage.outs)
            ],
        }
        for name, stage in stages().items()
        if stage.graph == "dvc.yaml"
    }
    return to_yaml({"schema": "2.0", "stages": entries})


def starting_files() -> dict[str, str]:
    return {"params.yaml": params_yaml(), "dvc.lock": first_lock(), EMPTY_LISTING: "[]"}


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        # DVC makes the files in its cache read-only.
        path.unlink(missing_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_files(Path(), starting_files() | {"docs/params.md": params_page()})
