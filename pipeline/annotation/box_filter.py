"""A Kalman filter for a box and its velocity."""

from functools import lru_cache

import numpy as np
from filterpy.kalman import KalmanFilter

Spread = tuple[float, ...]
"""The covariance of one of the box's numbers and its velocity. All four have the same."""


class BoxFilter:
    """Once the camera is explained, little is left for the velocity."""

    def __init__(self, box: np.ndarray, camera: bool) -> None:
        self.box, self.velocity, self.camera = box.astype(float), np.zeros(4), camera
        self.spread: Spread = (1.0, 0.0, 0.0, 0.1 if camera else 1000.0)

    def predict(self, moved: np.ndarray | None) -> None:
        """`moved` is where the camera's motion alone has put the box."""
        self.box = (self.box if moved is None else moved) + self.velocity
        self.spread = _next(self.spread, self.camera, False)[0]

    def update(self, box: np.ndarray) -> None:
        self.spread, (own, velocity) = _next(self.spread, self.camera, True)
        error = box - self.box
        self.box, self.velocity = self.box + own * error, self.velocity + velocity * error


@lru_cache(maxsize=20_000)
def _next(spread: Spread, camera: bool, measured: bool) -> tuple[Spread, list[float]]:
    """With the gains. Neither depends on where a box is, so tracks share the work."""
    kalman = KalmanFilter(dim_x=2, dim_z=1)
    kalman.F, kalman.H = np.array([[1.0, 1], [0, 1]]), np.array([[1.0, 0]])
    kalman.P, kalman.Q = np.reshape(spread, (2, 2)), np.diag([10, 0.01 if camera else 10])
    kalman.update(0) if measured else kalman.predict()
    return tuple(kalman.P.ravel().tolist()), kalman.K.ravel().tolist()
