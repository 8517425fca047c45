"""The limits of the process, which are set in a child so that this one keeps its own."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It sets Linux's limits.")


def output_of(program):
    environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)


@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", 0), ("RLIMIT_DATA", 5)])
def test_work_over_a_memory_limit_is_refused(limit, field):
    program = f"""
import resource, numpy
from pyeoc import diversity
used = int(open("/proc/self/statm").read().split()[{field}]) * resource.getpagesize()
resource.setrlimit(resource.{limit}, (used + 400_000_000, resource.RLIM_INFINITY))
votes = numpy.zeros((2, 8000), int)
try:
    diversity.pairwise(votes, [0, 1])
except ValueError as error:
    print(error)
print(diversity.pairwise(votes[:, :2000], [0, 1]).shape)
"""
    refusal, shape = output_of(program).splitlines()
    assert "would need 0.512 GB; the limit is this process's" in refusal
    assert shape == "(2000, 2000)"


def test_threads_follow_an_affinity_set_after_openmp_loaded():
    program = """
import os
from pyeoc import _core
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(_core.max_threads())
"""
    assert output_of(program) == "1\n"


def test_a_default_fit_over_a_memory_limit_is_refused_before_training():
    program = """
import resource, numpy
from pyeoc import EnsembleClassifier
rng = numpy.random.default_rng(0)
X, y = rng.normal(size=(30_000, 3)), rng.integers(500, size=30_000)
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + 600_000_000, resource.RLIM_INFINITY))
try:
    EnsembleClassifier().fit(X, y)
except ValueError as error:
    print(error)
"""
    assert "30,000 rows, 3 columns and 500 classes would need 0.752 GB" in output_of(program)
