import pytest
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from pyeoc import ECOCClassifier, EnsembleClassifier
from pyeoc._blas import thread_pools


def blas_threads():
    return {pool["num_threads"] for pool in thread_pools().select(user_api="blas").info()}


def test_small_fits_use_one_blas_thread_and_restore_the_setting():
    seen = set()

    class Watching(GaussianNB):
        def fit(self, X, y):
            seen.update(blas_threads())
            return super().fit(X, y)

    X, y = load_iris(return_X_y=True)
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("This BLAS has no threads to limit.")
        ECOCClassifier(Watching(), random_state=0).fit(X, y)
        EnsembleClassifier(effort="fast", random_state=0).fit(X, y)
        assert (seen, blas_threads()) == ({1}, {2})
