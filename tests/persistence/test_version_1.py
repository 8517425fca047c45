import numpy as np
import pandas as pd

import pyeoc
from tests.persistence import models
from tests.persistence.make_version_1 import PATH


def test_a_version_1_file_still_gives_its_answers():
    cases = pyeoc.load(PATH)
    assert {"defaults", "paper"} < cases.keys()
    for name, case in cases.items():
        X = pd.DataFrame(case["X"]) if isinstance(case["X"], dict) else case["X"]
        found = models.answer(case["model"], X)
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, case["answer"], atol=1e-4, err_msg=name)
        else:
            np.testing.assert_array_equal(found, case["answer"], err_msg=name)
