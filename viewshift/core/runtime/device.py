"""Where networks run, and at what precision."""

import re
from collections.abc import Callable
from functools import wraps
from multiprocessing import current_process
from typing import Any, ParamSpec, TypeVar

import torch

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def best_device() -> torch.device:
    """Numbered worker processes take the GPUs in turn."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    number = re.search(r"\d+$", current_process().name)
    return torch.device("cuda", int(number[0]) % torch.cuda.device_count() if number else 0)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, wanted and has_fast_bfloat16(device))


def in_float32(geometry: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keeps a function out of autocast: bfloat16's 8 bits would put a point half a pixel off."""

    def widened(value: Any) -> Any:
        return value.float() if torch.is_tensor(value) and value.is_floating_point() else value

    @wraps(geometry)
    def exact(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
            return geometry(*map(widened, arguments), **options)  # type: ignore[arg-type]

    return exact
