"""Stages replace only what stages wrote.

A folder that they write holds a list of its files, which travels with it through DVC. A single file
is known by its MD5: from a journal, or else from DVC's cache, if it was pulled or checked out.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.workspace.common import DATA

WRITTEN = ".viewshift-written"
JOURNAL = DATA / WRITTEN
_LITTER = {WRITTEN, ".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def writing_into(folder: Path) -> Iterator[Path]:
    """A scratch folder, whose entries replace their namesakes in `folder` once all are whole."""
    # Named by the command, so that its next run clears what a killed one left.
    scratch = folder.absolute() / f".viewshift-unfinished-{digest(*sys.argv)[:8]}"
    shutil.rmtree(scratch, ignore_errors=True)
    (fresh := scratch / "new").mkdir(parents=True)
    (old := scratch / "old").mkdir()
    try:
        yield fresh
        entries = sorted(fresh.iterdir())
        refuse_foreign(folder / entry.name for entry in entries)
        for entry in entries:
            target = folder / entry.name
            _claim(entry, target)
            if target.is_dir():
                # A link to a folder on another disk stays one.
                shutil.move(target := target.resolve(), old)
            shutil.move(entry, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _claim(path: Path, name: Path) -> None:
    """Note that `path`, which will lie at `name`, is ours."""
    if path.is_dir():
        list_files(path, _files_in(path))
    elif (md5 := _md5(path)) and f"{md5} {name.as_posix()}" not in _lines(JOURNAL):
        DATA.mkdir(exist_ok=True)
        with JOURNAL.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{md5} {name.as_posix()}")


def list_files(folder: Path, files: Iterable[Path]) -> None:
    lines = (f"{_listing(folder, file.relative_to(folder).as_posix())}\n" for file in files)
    (folder / WRITTEN).unlink(missing_ok=True)
    (folder / WRITTEN).write_text("".join(lines), encoding="utf-8", newline="\n")


def refuse_foreign(outs: Iterable[Path]) -> None:
    for out in outs:
        if foreign := next(foreign_files(out), None):
            raise InputError(
                f"{foreign} is in the way: a stage replaces {out}, and viewshift did not write "
                "that file, or it has been changed since. Move it, or that whole path, elsewhere"
            )


def foreign_files(out: Path) -> Iterator[Path]:
    if (out / WRITTEN).is_file():
        listed = _lines(out / WRITTEN)
        yield from sorted(
            out / name for name in _names_in(out) if _listing(out, name) not in listed
        )
        return
    journal, is_cached = _lines(JOURNAL), None
    for file in _files_in(out) if out.is_dir() else [out] * out.exists():
        if f"{(md5 := _md5(file))} {file.as_posix()}" not in journal:
            is_cached = is_cached or _dvc_cache()
            if not (md5 and is_cached(md5)):
                yield file


def _files_in(folder: Path) -> list[Path]:
    """A link to a folder counts as a file."""
    return sorted(folder / name for name in _names_in(folder))


def _names_in(folder: Path | str, prefix: str = "") -> Iterator[str]:
    # As text: a Path costs more than the look at the disk, and every run looks at every output.
    for entry in [*os.scandir(folder)]:
        if entry.is_dir(follow_symlinks=False):
            yield from _names_in(entry.path, f"{prefix}{entry.name}/")
        elif entry.name not in _LITTER:
            yield prefix + entry.name


def _listing(folder: Path, name: str) -> str:
    try:
        return f"{os.stat(f'{folder}/{name}').st_size} {name}"  # noqa: PTH116
    except OSError:
        return f"False {name}"


def _lines(path: Path) -> set[str]:
    return {*path.read_text("utf-8", "replace").splitlines()} if path.is_file() else set()


def _md5(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _dvc_cache() -> Callable[[str], bool]:
    # Slow to import, and the journal nearly always answers.
    from dvc.exceptions import NotDvcRepoError
    from dvc.repo import Repo

    try:
        with Repo() as repo:
            return repo.cache.local.exists
    except NotDvcRepoError:
        return lambda _: False
