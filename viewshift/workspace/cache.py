"""Work that outlives a stage's outputs.

DVC empties those before the stage runs. So finished work lives in a cache that the workspace and
its `--temp` copies share, in folders named by all that it depends on.
"""

import shutil
import time
from pathlib import Path

from viewshift.core.io.digest import digest
from viewshift.workspace.common import CACHE_FOLDER, workspace
from viewshift.workspace.stamps import stamp

SETTINGS_KEPT = 3
# A queued run beside this one may still be using anything newer.
IN_USE_SECONDS = 3600


def cache_folder(stage: str, *settings: object) -> Path:
    """It depends on the stage's stamp as well. Folders of older settings are removed."""
    folder = workspace() / CACHE_FOLDER / stage / digest(stamp(stage), *settings)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    for old in sorted(folder.parent.iterdir(), key=lambda f: f.stat().st_mtime)[:-SETTINGS_KEPT]:
        if is_older(old, IN_USE_SECONDS):
            shutil.rmtree(old, ignore_errors=True)
    return folder


def is_older(path: Path, seconds: float) -> bool:
    try:
        return path.stat().st_mtime < time.time() - seconds
    except FileNotFoundError:
        return False
