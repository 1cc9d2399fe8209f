import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_NEWTON_STEPS = 30


def logistic_regression(rows: Array, labels: Array, shares: Array, ridge: float) -> Array:
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (shares * (chances - labels)) + ridge * weights
        curve = (rows.T * shares * chances * (1 - chances)) @ rows + ridge * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights
