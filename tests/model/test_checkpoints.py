import pytest
import torch
from safetensors.torch import save_file

from viewshift.apps.factored.model import Factored3D
from viewshift.apps.pictures.spade import Spade
from viewshift.apps.topview.networks import LayoutTopView
from viewshift.core.errors import InputError
from viewshift.core.io.weights import read_weights, save_tensors
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED


@pytest.mark.parametrize("value", [torch.nan, torch.inf, -torch.inf])
def test_weights_must_be_finite_but_a_mask_need_not(tmp_path, value):
    path, mask = tmp_path / "a.safetensors", torch.tensor([0, -torch.inf])
    save_tensors({"mask": mask, "weight": torch.tensor([1, value]).half()}, path)
    with pytest.raises(InputError, match="NaN or infinite weights, in weight"):
        read_weights(path)
    save_tensors({"mask": mask}, path)
    assert torch.equal(read_weights(path)[0]["mask"], mask)


def test_an_unknown_key_is_one_error_that_names_it(tmp_path):
    (tensors, about), path = read_weights(PACKAGED), tmp_path / "a.safetensors"
    save_tensors(tensors | {"stranger": torch.ones(1)}, path, **about)
    with pytest.raises(InputError, match=r"does not fit.*stranger"):
        load_model(path)
    save_tensors({}, path, model=about["model"] | {"stranger": 1})
    with pytest.raises(InputError, match="stranger: there is no such param"):
        load_model(path)


@pytest.mark.parametrize("header", ["{", "3", "[1]", '{"format": 1, "model": 3}'])
def test_a_damaged_description_is_one_error(tmp_path, header):
    save_file({}, tmp_path / "a", {"viewshift": header})
    with pytest.raises(InputError, match=r"not a readable|not those of a layout model"):
        load_model(tmp_path / "a")


@pytest.mark.parametrize(
    ("kind", "network"), [("spade", Spade), ("topview", LayoutTopView), ("factored", Factored3D)]
)
def test_an_applications_checkpoint_must_fit(tmp_path, kind, network):
    (tensors, about), path = read_weights(PACKAGED.with_stem(kind)), tmp_path / "a.safetensors"
    save_tensors(tensors | {"stranger": torch.ones(1)}, path, **about)
    with pytest.raises(InputError, match=r"does not fit.*stranger"):
        network.load(path)
    save_tensors({}, path, kind=kind)
    with pytest.raises(InputError, match="lacks 'width'"):
        network.load(path)
