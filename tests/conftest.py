from pathlib import Path

import pytest
import torch
from footage import TINY_PARAMS, run_stages, write_params

SHARED = Path(__file__).parents[2] / "shared" / "data"

# Tests share two cores with the processes that they start, and tiny networks need only one.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real sample data is not beside this checkout, in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    """A workspace with shards of a few generated tours, from their true labels and depth."""
    folder = tmp_path_factory.mktemp("annotated")
    write_params(
        folder, TINY_PARAMS | {"segment.model": "given", "depth.model": "given", "data.size": 128}
    )
    run_stages(folder, "scenes index segmenter depth_net segment depth clean track pairs")
    return folder


@pytest.fixture
def no_gpu(monkeypatch):
    """For this process, and for those that it starts."""
    if torch.cuda.is_available():
        # The driver reads the variable once, and would then hide the GPU from later tests too.
        torch.cuda.init()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
