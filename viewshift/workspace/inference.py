"""A workspace's networks, in whichever process does the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from joblib import cpu_count

from viewshift.core.errors import InputError
from viewshift.core.io.bundles import DamagedFile
from viewshift.core.runtime.config import RunConfig
from viewshift.pipeline.annotation.reading import BATCH, Reading
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.common import DATA, OWN, run_config
from viewshift.workspace.footage import Footage, network_about
from viewshift.workspace.per_clip import Work, clip_cache, run_per_clip

if TYPE_CHECKING:
    from viewshift.pipeline.perception.network import Network

# While one worker's batch is on the GPU, the others decode and encode.
WORKERS_PER_GPU = 3
# Each holds a copy of both networks.
MAX_CPU_WORKERS, MIN_FRAMES_PER_WORKER = 16, 50
CLIPS_TOGETHER, MIN_JOBS = 4, 64
"""Beside a GPU, a job takes several clips, whose key frames fill its batches."""
_LOADING = Lock()


@dataclass(frozen=True)
class NetworkName:
    """Small enough to send with every job. Each worker loads the network once."""

    folder: Path
    task: Task
    revision: str
    precision: str

    @classmethod
    def of(cls, stage: str, task: Task) -> "NetworkName | None":
        """None where the footage's own maps are used."""
        revision = network_about(stage)["revision"]
        name = cls((DATA / stage / OWN).absolute(), task, revision, run_config().precision)
        return None if revision == "given" else name


def load(name: NetworkName) -> "Network":
    with _LOADING:
        return _loaded(name)


@lru_cache(maxsize=2)
def _loaded(name: NetworkName) -> "Network":
    # Seconds to import, and given maps have no need of it.
    import torch

    from viewshift.pipeline.perception.batching import Batcher
    from viewshift.pipeline.perception.loading import load_network

    # Clips run side by side, and sums come out the same only on equal thread counts.
    torch.set_num_threads(1)
    try:
        network = load_network(name.folder, name.task)
    except InputError as error:
        raise DamagedFile(str(error)) from error
    if next(network.parameters()).is_cuda:
        network.batcher = Batcher(network.run, BATCH)
    return network.for_inference(name.precision == "auto")


def reading_of(footage: Footage, entry: Entry) -> Reading:
    # A public list pairs any two frames, and carried ones could share a key.
    return Reading(footage.read(entry), 0 if entry.listed else footage.carry)


def cache_for(stage: str, network: NetworkName | None) -> Path:
    return clip_cache(stage, _settings(network))


def _settings(network: NetworkName | None) -> object:
    return network and (network.revision, network.precision, Footage.from_index().carry)


def run_with_network(stage: str, work: Work, network: NetworkName | None) -> None:
    run_per_clip(stage, work, _settings(network), spread=_for_a_network if network else None)


def _for_a_network(entries: Sequence[Entry]) -> tuple[RunConfig, int]:
    run = run_config()
    gpus = 0 if run.cluster else _gpu_count()
    if not (run.workers or run.cluster):
        frames = sum(len(entry.rows) for entry in entries)
        most = WORKERS_PER_GPU * gpus or MAX_CPU_WORKERS
        workers = max(min(cpu_count(), most, frames // MIN_FRAMES_PER_WORKER), 1)
        run = run.model_copy(update={"workers": workers})
    together = min(len(entries) // MIN_JOBS + 1, CLIPS_TOGETHER) if gpus or run.cluster else 1
    return run, together


def _gpu_count() -> int:
    from torch.cuda import device_count

    return device_count()
