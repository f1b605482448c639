"""Where networks run, and at what precision."""

import re
from multiprocessing import current_process

import torch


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
