"""Where a training stage keeps its unfinished run."""

from pathlib import Path

from viewshift.core.io.bundles import clip_digests
from viewshift.core.io.digest import digest_files
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import run_config


def state_file(stage: str, settings: object, *inputs: Path) -> Path:
    """`inputs` are the files, and the folders of parquet files, that training reads."""
    files = [file for path in inputs for file in sorted(path.rglob("*.parquet")) or [path]]
    # A bundle's footer says what is in it, which saves reading the whole data set.
    contents = [
        (str(file), (file.suffix == ".parquet" and clip_digests([file])) or digest_files([file]))
        for file in files
    ]
    return cache_folder(stage, settings, contents, run_config().precision) / "state.safetensors"
