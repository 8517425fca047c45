import pytest

import pyeoc


@pytest.mark.parametrize("module", [pyeoc, pyeoc.pools, pyeoc.ecoc])
def test_every_public_name_loads(module):
    assert all(getattr(module, name) is not None for name in module.__all__)
    assert not hasattr(module, "absent")
