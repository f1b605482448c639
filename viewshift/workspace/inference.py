"""A workspace's networks, in whichever process does the work."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from joblib import cpu_count

from viewshift.core.errors import InputError
from viewshift.core.io.bundles import DamagedFile
from viewshift.pipeline.perception.config import Task
from viewshift.workspace.common import DATA, OWN, run_config
from viewshift.workspace.footage import Footage, network_about
from viewshift.workspace.per_clip import Work, run_per_clip

if TYPE_CHECKING:
    from viewshift.pipeline.perception.network import Network

# While one worker's batch is on the GPU, the others decode and encode.
WORKERS_PER_GPU = 3
# Each holds a copy of the network.
MAX_CPU_WORKERS, MIN_FRAMES_PER_WORKER = 16, 50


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


@lru_cache(maxsize=1)
def load(name: NetworkName) -> "Network":
    # Seconds to import, and given maps have no need of it.
    import torch

    from viewshift.pipeline.perception.loading import load_network

    # Clips run side by side, and sums come out the same only on equal thread counts.
    torch.set_num_threads(1)
    try:
        network = load_network(name.folder, name.task)
    except InputError as error:
        raise DamagedFile(str(error)) from error
    return network.for_inference(name.precision == "auto")


def run_with_network(stage: str, work: Work, network: NetworkName | None) -> None:
    run = run_config()
    if network and not (run.workers or run.cluster):
        frames = sum(len(entry.rows) for entry in Footage.from_index().entries())
        most = WORKERS_PER_GPU * _gpu_count() or MAX_CPU_WORKERS
        workers = max(min(cpu_count(), most, frames // MIN_FRAMES_PER_WORKER), 1)
        run = run.model_copy(update={"workers": workers})
    run_per_clip(stage, work, network and (network.revision, network.precision), run=run)


def _gpu_count() -> int:
    from torch.cuda import device_count

    return device_count()
