"""A lesson's batches through torch's `DataLoader`: the same ones, with any number of workers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing import get_all_start_methods
from typing import Any

import torch
from joblib import cpu_count
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.core.training.stream import Share

MAX_WORKERS = 8
Batches = Callable[[Share], Iterator[Any]]


class _Steps(IterableDataset):
    """Workers take the steps in turn, which is also how the loader collects them."""

    def __init__(self, batches: Batches, share: Share) -> None:
        self.batches, self.share = batches, share

    def __iter__(self) -> Iterator[Any]:
        share = self.share
        if worker := get_worker_info():
            share = replace(share, step=share.step + worker.id, stride=worker.num_workers)
        try:
            yield from self.batches(share)
        except InputError as error:
            # Raised in a worker, it would reach the user wrapped in a traceback.
            yield error


def _unchanged(batch: Any) -> Any:
    return batch


def load_batches(
    batches: Batches, share: Share, device: torch.device, run: RunConfig
) -> Iterator[Any]:
    """Beside a GPU, the idle cores load. A CPU has none to spare, unless `run.workers` says so."""
    on_gpu = device.type == "cuda"
    spare = min(max(cpu_count() // run.devices - 1, 1), MAX_WORKERS)
    workers = min(run.workers or spare * on_gpu, spare)
    # A lesson holds networks that cannot be pickled, so workers must be forked.
    workers *= "fork" in get_all_start_methods()
    for batch in DataLoader(
        _Steps(batches, share),
        batch_size=None,
        num_workers=workers,
        collate_fn=_unchanged,
        pin_memory=on_gpu,
        multiprocessing_context="fork" if workers else None,
    ):
        if isinstance(batch, InputError):
            raise batch
        yield batch
