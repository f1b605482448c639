"""The applications' networks on disk, in the form that ships in the package."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn

from viewshift.core.errors import InputError
from viewshift.core.io.weights import read_weights, save_tensors
from viewshift.model.config import PACKAGED


def save_network(network: nn.Module, path: Path, kind: str, **about: Any) -> None:
    """In half precision, which halves what ships in the package."""
    tensors = network.state_dict().items()
    halved = {name: one.half() if one.is_floating_point() else one for name, one in tensors}
    save_tensors(halved, path, kind=kind, **about)


def read_network(path: Path | str | None, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """With no path, the packaged weights of that kind."""
    tensors, about = read_weights(Path(path or PACKAGED.with_stem(kind)))
    if about.get("kind") != kind:
        raise InputError(f"{path} holds weights, but not those of a {kind} network")
    return tensors, about
