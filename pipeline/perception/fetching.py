"""One clear error for whatever goes wrong in loading pretrained weights."""

import os
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError

from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import logging

from viewshift.core.errors import InputError

# Otherwise transformers asks the hub to convert a pytorch_model.bin, which nobody asked it to.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")

INSTEAD = (
    "name the folder of a saved model; or, in a workspace, set segment.model and depth.model to "
    "fit:FOLDER (labelled photos) or to given (the footage's own maps)"
)


@contextmanager
def loading_from_hub(name: str, instead: str = INSTEAD) -> Iterator[None]:
    """`name` is a hub name or a folder, and `instead` says what works without the hub."""
    verbosity = logging.get_verbosity()
    # With no connection, the hub's client warns at each of its retries.
    logging.set_verbosity_error()
    try:
        yield
    except InputError:
        raise
    except UnpicklingError as error:
        raise InputError(
            f"the weights of {name} are damaged, or hold more than tensors; they were not loaded"
        ) from error
    except Exception as error:  # on a stranger's files, the libraries raise a dozen kinds
        if any(isinstance(one, LocalEntryNotFoundError) for one in (error, error.__cause__)):
            raise InputError(
                f"{name} is not downloaded, and the Hugging Face hub is out of reach. "
                f"Run again with a connection; or {instead}"
            ) from error
        cause = textwrap.shorten(str(error).strip() or repr(error), 300)
        raise InputError(f"cannot load the model {name}: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
