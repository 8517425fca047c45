"""A user's own class as the pool."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._features import copy_input_description
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_target
from pyeoc.pools import Pool
from pyeoc.pools.base import Rows, outputs_at

_NEEDED = ("fit_predict_members", "predict_members", "subset")


class ForeignPool(Pool):
    """Adapts an object that has a pool's public methods but does not derive from `Pool`."""

    def __init__(self, pool: Any) -> None:
        self.pool = pool

    @staticmethod
    def accepts(pool: Any) -> bool:
        return all(hasattr(pool, method) for method in _NEEDED)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.fit_outputs(X, y, "votes", None, sample_weight)
        return self

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Rows | None = None,
    ) -> Outputs:
        given = {"groups": groups, "sample_weight": sample_weight}
        options = {name: value for name, value in given.items() if value is not None}
        values = self._method("fit_predict_members", kind)(X, y, **options)
        self.classes_ = np.asarray(getattr(self.pool, "classes_", encode_target(y)[1]))
        self.member_names_ = list(self.pool.member_names_)
        copy_input_description(self.pool, self)
        return outputs_at(self._encode(values), rows)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        return self._encode(self._method("predict_members", kind)(X))

    def _method(self, name: str, kind: Kind) -> Any:
        soft = kind == "probabilities" and hasattr(self.pool, f"{name}_proba")
        return getattr(self.pool, f"{name}_proba" if soft else name)

    def _encode(self, values: Any) -> Outputs:
        outputs = encode_fitted(values, self.classes_, len(self.member_names_))
        return Outputs(outputs.values, self.classes_, tuple(self.member_names_))

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._copy_of_members(indices, ["member_names_"])
        kept.pool = self.pool.subset(indices)
        return kept
