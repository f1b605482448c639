"""The frozen density over an object's class and box, which gives NLL."""

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.core.labels.regions import describe_objects, split_objects
from viewshift.core.labels.vocabulary import CLASS_COUNT
from viewshift.pipeline.annotation.cleanup import remove_specks

MIN_AREA = 0.001
COMPONENTS, ROUNDS = 24, 30
MIN_SPREAD = torch.tensor([0.03, 0.03, 0.1, 0.1])


def extract_objects(layout: np.ndarray) -> tuple[Tensor, Tensor]:
    """Classes, and boxes as (cx, cy, log h, log w); the same way for every method."""
    clean = remove_specks(layout, MIN_AREA)
    _, classes, boxes = describe_objects(split_objects(clean), clean)
    boxes[:, 2:] = np.log(boxes[:, 2:])
    return torch.from_numpy(classes), torch.from_numpy(boxes)


class ObjectDensity(nn.Module):
    """A mixture of Gaussians over boxes, shared by all classes, each with its own weights."""

    log_weights: Tensor
    means: Tensor
    spreads: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("log_weights", torch.zeros(CLASS_COUNT, COMPONENTS))
        self.register_buffer("means", torch.zeros(COMPONENTS, 4))
        self.register_buffer("spreads", 5 * MIN_SPREAD.repeat(COMPONENTS, 1))

    def _joint(self, classes: Tensor, boxes: Tensor) -> Tensor:
        normal = torch.distributions.Normal(self.means, self.spreads, validate_args=False)
        return self.log_weights[classes] + normal.log_prob(boxes[:, None]).sum(dim=2)

    def nats(self, classes: Tensor, boxes: Tensor) -> Tensor:
        return -self._joint(classes, boxes).logsumexp(dim=1)

    def fit(self, classes: Tensor, boxes: Tensor) -> None:
        """Expectation maximisation, with a small count added so that no class is impossible."""
        self.means = boxes[torch.randint(len(boxes), (COMPONENTS,))]
        for _ in range(ROUNDS):
            shares = self._joint(classes, boxes).softmax(dim=1)
            mass = shares.sum(dim=0)[:, None] + 1e-6
            self.means = shares.T @ boxes / mass
            variance = (shares.T @ boxes**2 / mass - self.means**2).clamp(min=0)
            self.spreads = (variance + MIN_SPREAD**2).sqrt()
            counts = torch.full_like(self.log_weights, 0.05).index_add(0, classes, shares)
            self.log_weights = (counts / counts.sum()).log()
