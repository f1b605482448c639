"""A clip that fails gets a second try, though DVC skips a stage whose inputs are unchanged."""

from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML

from viewshift.core.io.digest import digest
from viewshift.workspace.stamps import STAMPS, write_stamps


def try_again_later(stage: str, failed: Sequence[Path]) -> None:
    """`failed` are the cache entries that could not be made.

    DVC records a stamp when its stage ends. A spoilt one differs from what `check` writes next
    time, so the stage runs again. After a second failure it is left alone, or a clip that can
    never work would keep the workspace out of date.
    """
    marks = [path.with_name(digest(path.name, "failed")) for path in failed]
    if new := sum(not mark.exists() for mark in marks):
        print(f"the next `dvc repro` tries {new} failed clips again")
        stamps = YAML(typ="safe").load(STAMPS)["code"][0] if STAMPS.is_file() else {}
        if stage in stamps:
            write_stamps(stamps | {stage: digest(stamps[stage], "unfinished")}, STAMPS)
    elif marks:
        print(f"{len(marks)} clips failed again; `dvc repro -f -s {stage}` tries them once more")
    for mark in marks:
        mark.touch()
