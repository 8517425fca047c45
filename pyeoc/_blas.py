"""Keeping NumPy's and SciPy's linear algebra on one thread while it works on small matrices.

Their threads gain nothing there. They spin while they wait, so on a busy machine each of thousands
of small calls would last a time slice. LAPACK's rounding also depends on its threads.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# SciPy has a BLAS of its own, which must be loaded before the libraries are listed.
import scipy.linalg  # noqa: F401
from threadpoolctl import ThreadpoolController


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with thread_pools().select(user_api="blas").limit(limits=1):
        yield
