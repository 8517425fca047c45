"""Estimators that hold an object of the compiled core."""

from typing import Any

from sklearn.base import BaseEstimator


class NativeEstimator(BaseEstimator):
    """Keeps `_native`, which is packed for one instruction set, out of the saved state.

    `fit` stores plain arrays and then calls `_attach_native`; loading calls it again.
    """

    def _build_native(self) -> Any:
        raise NotImplementedError

    def _attach_native(self) -> None:
        self._native = self._build_native()

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_native" in state:
            state["_native"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_native" in state:
            self._attach_native()
