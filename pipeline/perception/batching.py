"""Frames from several clips, each in a thread of its own, in one batch for the GPU."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock

import numpy as np
from torch import Tensor


class Batcher:
    """Batches are padded to one size, so a frame's answer does not depend on its company."""

    def __init__(self, run: Callable[[np.ndarray], Tensor], size: int) -> None:
        self.run, self.size = run, size
        self.waiting: dict[Future[Tensor], np.ndarray] = {}
        self.running = Lock()

    def __call__(self, images: list[np.ndarray]) -> list[Tensor]:
        """They have one shape. Whichever thread has its turn runs the others' frames too."""
        own = {Future[Tensor](): image for image in images}
        self.waiting |= own
        with self.running:
            while not all(answer.done() for answer in own):
                self._run_some(images[0].shape)
        return [answer.result() for answer in own]

    def _run_some(self, shape: tuple[int, ...]) -> None:
        chosen = [one for one, image in self.waiting.copy().items() if image.shape == shape]
        batch = np.zeros((self.size, *shape), np.uint8)
        for place, answer in zip(batch, chosen, strict=False):
            place[:] = self.waiting[answer]
        for answer, output in zip(chosen, self.run(batch), strict=False):
            del self.waiting[answer]
            answer.set_result(output)
