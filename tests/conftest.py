import pytest

from pyeoc import _core


@pytest.fixture(autouse=True)
def _restore_isa():
    before = _core.active_isa()
    yield
    _core.use_isa(before)


@pytest.fixture(params=_core.supported_isas())
def isa(request):
    """Runs the test once on each instruction set that this CPU has."""
    _core.use_isa(request.param)
    return request.param
