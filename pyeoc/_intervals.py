"""How sure a measured accuracy is."""

from math import sqrt
from statistics import NormalDist


def wilson_interval(n_right: int, n_samples: int, confidence: float = 0.95) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre, scale = n_right + z**2 / 2, n_samples + z**2
    margin = z * sqrt(n_right * (n_samples - n_right) / n_samples + z**2 / 4)
    low, high, accuracy = (centre - margin) / scale, (centre + margin) / scale, n_right / n_samples
    # Rounding could otherwise leave an accuracy of 0 or 1 outside its own interval.
    return min(max(low, 0.0), accuracy), max(min(high, 1.0), accuracy)
