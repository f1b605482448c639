"""Weights on disk: safetensors, with a format version and a description in the header."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from viewshift.core.errors import InputError

FORMAT_VERSION = 1


def save_weights(module: nn.Module, path: Path, **about: Any) -> None:
    save_tensors(module.state_dict(), path, **about)


def save_tensors(tensors: Mapping[str, Tensor], path: Path, **about: Any) -> None:
    tensors = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    # One header key, because safetensors orders several at random and the file's hash would vary.
    header = {"viewshift": json.dumps({"format": FORMAT_VERSION} | about)}
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    try:
        unfinished.write_bytes(save(tensors, header))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if path.is_dir():
        raise InputError(f"{path} is a folder; name the .safetensors file in it")
    try:
        with safe_open(path, "pt") as file:
            about = dict(json.loads((file.metadata() or {}).get("viewshift", "{}")))
            tensors = file.get_tensors()
    except (OSError, SafetensorError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not a readable safetensors checkpoint: {error}") from error
    if about.get("format") != FORMAT_VERSION:
        raise InputError(
            f"{path} has checkpoint format {about.get('format')}; "
            f"this release reads format {FORMAT_VERSION}"
        )
    require_finite(tensors, path)
    return tensors, about


def require_finite(tensors: Mapping[str, Tensor], origin: object) -> None:
    for name, tensor in tensors.items():
        # An attention mask rightly holds nothing but 0 and minus infinity.
        if not tensor.isfinite().all() and tensor[tensor != -torch.inf].any():
            raise InputError(
                f"{origin} holds NaN or infinite weights, in {name}: its training diverged, "
                "or the file is damaged"
            )


@contextmanager
def must_fit(path: object, network: str, advice: str = "") -> Iterator[None]:
    """Around building a network from a file's description, and loading its tensors."""
    try:
        yield
    except InputError:
        raise
    except (RuntimeError, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        # The first line of torch's message only says that there were errors.
        cause = textwrap.shorten(cause.split("\n", 1)[-1], 200)
        raise InputError(f"{path} does not fit {network} ({cause}){advice}") from error
