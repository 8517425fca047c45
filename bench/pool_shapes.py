"""Members' outputs for the diversity and selection benchmarks."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.pools import RandomSubspaceKNN

Array = NDArray[Any]


@dataclass(frozen=True)
class PoolShape:
    """Strong members are right on about 85% of the rows; weak ones are little above chance."""

    rows: int
    members: int
    classes: int = 10
    strong: bool = True
    strings: bool = False

    def __str__(self) -> str:
        skill = "strong" if self.strong else "weak"
        labels = ", strings" if self.strings else ""
        return f"{self.rows:,} × {self.members:,} {skill}, {self.classes:,} classes{labels}"

    def codes(self) -> tuple[Array, Array]:
        """Half of the wrong votes go to one class that the row resembles."""
        rng = np.random.default_rng(self.rows + self.members)
        size = (self.rows, self.members)
        y = rng.permutation(self.rows) % self.classes
        hardness = rng.beta(0.4, 2.2, self.rows) if self.strong else rng.beta(8, 2, self.rows)
        hardness *= 1 if self.strong else 1 - 0.7 / self.classes
        skill = rng.uniform(0.8, 1.2, self.members)
        chance = rng.random(size, dtype=np.float32) / skill.astype(np.float32)
        shifts = rng.integers(1, self.classes, size, dtype=np.int16)
        np.copyto(shifts, shifts[:, :1].copy(), where=chance < hardness[:, None] / 2)
        shifts *= chance < hardness[:, None]
        return (y[:, None] + shifts) % self.classes, y

    def votes(self) -> tuple[Array, Array, Array]:
        """Votes, labels and classes."""
        votes, y = self.codes()
        classes = np.arange(self.classes)
        if not self.strings:
            return votes, y, classes
        names = np.array([f"c{code:03}" for code in classes])
        return names[votes], names[y], names

    def probabilities(self) -> tuple[Array, Array, Array]:
        """float32 probabilities, labels and classes."""
        votes, y = self.codes()
        rng = np.random.default_rng(self.classes)
        scores = rng.random((*votes.shape, self.classes), dtype=np.float32) / self.classes
        peaks = rng.random((*votes.shape, 1), dtype=np.float32) * 2 + 0.2
        np.put_along_axis(scores, votes[:, :, None], peaks, axis=2)
        scores /= (scores @ np.ones(self.classes, dtype=np.float32))[:, :, None]
        return scores, y, np.arange(self.classes)


@cache
def digit_votes(data_dir: Path | None) -> tuple[Array, Array, Array, Array]:
    """The paper's pool on its search rows and on its archive rows, each with the labels."""
    assert data_dir is not None
    with np.load(data_dir / "digits132.npz") as data:
        X, y = data["X"], data["y"].astype(np.int64)
    pool = RandomSubspaceKNN(100, 32, random_state=0).fit(X[:5000], y[:5000])
    votes = pool.predict_members(X[5000:25000])
    return votes[:10000], y[5000:15000], votes[10000:], y[15000:25000]
