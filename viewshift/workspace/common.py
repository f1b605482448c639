"""What every stage needs: its params, and the workspace's paths."""

from collections.abc import Mapping
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.core.settings import Section, validate
from viewshift.pipeline.sources.config import GENERATED

DATA = Path("data")
REPORTS = Path("reports")
OWN = "viewshift"
"""People keep their own files in folders such as data/depth, so a stage's go one level down."""
CACHE_FOLDER = ".viewshift-cache"
ORDER_NET = DATA / "order" / "order.safetensors"


def read_params(path: Path = Path("params.yaml")) -> Mapping[str, Any]:
    try:
        params = _parsed(path.read_bytes())
    except (OSError, YAMLError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not isinstance(params, dict):
        raise InputError(f"{path} must hold sections such as `data:` and `model:`")
    return params


@lru_cache(maxsize=1)
def _parsed(text: bytes) -> Any:
    # DVC's own YAML 1.2 reader, so that both agree on what `1e-4` and `no` mean.
    return YAML(typ="safe").load(text)


def section(name: str, kind: type[Section]) -> Section:
    return validate(kind, deepcopy(read_params().get(name, {})), name)


def workspace() -> Path:
    """The user's own workspace, also from the copies that `dvc exp run --temp` works in."""
    here = Path.cwd()
    for folder in here.parents:
        if folder.parts[-3:] == (".dvc", "tmp", "exps"):
            return folder.parents[2]
    return here


def user_path(text: str) -> Path:
    """A path from params.yaml. It is relative to the workspace, wherever the stage runs."""
    return (workspace() / Path(text).expanduser()).resolve()


def source_folder(source: str) -> Path:
    return DATA / "scenes" / "tours" if source == GENERATED else user_path(source)


def run_config() -> RunConfig:
    config = section("run", RunConfig)
    if config.cluster and config.cluster.endswith(".json"):
        return config.model_copy(update={"cluster": str(user_path(config.cluster))})
    return config
