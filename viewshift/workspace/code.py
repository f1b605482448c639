"""The code that a module can run, and a digest of it that comments and docstrings leave alone."""

import ast
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest

PACKAGE = Path(__file__).parents[1]
MODULES_KEPT = 1000
NO_EFFECT = {"viewshift", "viewshift.workspace.stamps"}
"""Every stage imports these, which name all the rest and change no result."""
DONE_AHEAD = {"viewshift.stages.depth"}
"""Another stage does some of their work, and that changes no result of its own."""

Homes = Mapping[str, Path]
"""The top-level modules to follow imports into, and the folder that holds each."""


class _Module(NamedTuple):
    digest: str
    imports: list[str]
    """Dotted names, of which some are functions or classes."""
    beside: list[str]
    """The data files that it reads by `with_name`."""
    imports_by_name: bool


_parsed: dict[str, _Module] = {}
"""By a digest of the source."""


@contextmanager
def remembering(path: Path) -> Iterator[None]:
    """Keeps what was parsed for the next process: it is most of what an idle run would do."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        _parsed.update({key: _Module(*one) for key, one in json.loads(path.read_bytes()).items()})
    known = len(_parsed)
    yield
    if len(_parsed) > known:
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps(dict([*_parsed.items()][-MODULES_KEPT:])))
        unfinished.replace(path)


def files_used(modules: list[str], users: Homes) -> dict[str, Path]:
    """These modules, and all of viewshift's and the user's that they import, by name."""
    found, waiting = dict[str, Path](), list(modules)
    passed = NO_EFFECT | (DONE_AHEAD - {*modules})
    while waiting:
        name = waiting.pop()
        top, parent = name.partition(".")[0], name.rpartition(".")[0]
        home = PACKAGE.parent if top == "viewshift" else users.get(top)
        if home is None or name in passed:
            continue
        passed.add(name)
        waiting += [parent]
        if path := _file_of(f"{home}/{name.replace('.', '/')}"):
            found[name], module = path, _read(name, path)
            # A user's `tests` or `numpy` folder is nothing to viewshift's own imports.
            waiting += [n for n in module.imports if top in users or n.startswith("viewshift.")]
            if module.imports_by_name and top in users:
                files = (file.relative_to(home) for file in (home / top).rglob("*.py"))
                waiting += [".".join(file.with_suffix("").parts) for file in files]
    return dict(sorted(found.items()))


def code_digest(files: Mapping[str, Path]) -> str:
    """The same on any machine, and in any release of Python."""
    parts = []
    for name, path in files.items():
        module = _read(name, path)
        data = (path.with_name(other) for other in module.beside)
        parts += [name, module.digest]
        for file in (f for one in data for f in sorted(one.glob("[!.]*")) or [one] if f.is_file()):
            parts.append(digest(file.read_bytes().replace(b"\r\n", b"\n")))
    return digest(*parts)


def _file_of(stem: str) -> Path | None:
    # As text: most names are functions, and a Path for each would take longer than all the rest.
    return next(map(Path, filter(os.path.isfile, (f"{stem}/__init__.py", f"{stem}.py"))), None)


def _read(name: str, path: Path) -> _Module:
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    try:
        source = path.read_bytes()
        if (key := digest(source, package, _own_code())) not in _parsed:
            _parsed[key] = _parse(source, package)
        return _parsed[key]
    except (SyntaxError, ValueError, ImportError) as error:
        raise InputError(f"{path} is not valid Python: {error}") from error


@cache
def _own_code() -> str:
    return digest(Path(__file__).read_bytes(), sys.modules["viewshift"].HOMES)


def _parse(source: bytes, package: str) -> _Module:
    tree = ast.parse(source)
    imports, beside, by_name = list[str](), [], False
    for node in _nodes_run(tree):
        match node:
            case ast.Import(names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module, names, level):
                origin = resolve_name("." * level + (module or ""), package)
                imports += [f"{origin}.{alias.name}" for alias in names]
            case ast.Attribute(ast.Name("viewshift"), public):
                imports.append(f"viewshift.{public}")
            case ast.Call(ast.Attribute(attr="with_name"), [ast.Constant(str(other))]):
                beside.append(other)
            case ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"):
                by_name = True
    public_names = sys.modules["viewshift"].HOMES.items()
    homes = {f"viewshift.{name}": f"viewshift.{home}" for name, home in public_names}
    return _Module(digest(_shape(tree)), [homes.get(n, n) for n in imports], beside, by_name)


def _never_runs(node: object) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())) | ast.If(ast.Name("TYPE_CHECKING"), orelse=[]):
            return True
    return False


def _nodes_run(tree: ast.AST) -> Iterator[ast.AST]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += [child for child in ast.iter_child_nodes(node) if not _never_runs(child)]


def _shape(value: object) -> object:
    """`ast.dump` differs between releases of Python, by fields that are empty."""
    if isinstance(value, ast.Constant):
        return ascii(value.value)
    if isinstance(value, ast.AST):
        fields = ((name, _shape(field)) for name, field in ast.iter_fields(value))
        return [type(value).__name__, *(field for field in fields if field[1] not in (None, []))]
    if isinstance(value, list):
        return [_shape(item) for item in value if not _never_runs(item)]
    return value
