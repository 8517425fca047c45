"""The values that pass between a rule's optional methods and `PairFusion`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc.outputs import Outputs


class Reduction(NamedTuple):
    """How a rule that learns nothing combines the members.

    Attributes
    ----------
    name : {"majority", "sum", "product", "minimum", "maximum", "median"}
    mean_settles_ties : bool
    """

    name: str
    mean_settles_ties: bool = False


class ClassSums(NamedTuple):
    """The members' outputs, weighted and summed over the rows of each true class.

    Attributes
    ----------
    layout : Outputs
        It has no rows, and tells the kind of output, the members and the classes.
    positions, sums : ndarray
        The flat positions and the values of the non-zero entries of an array of shape
        (n_members, output classes, true classes).
    squares : float
        The weighted sum of the rows' squared lengths.
    """

    layout: Outputs
    positions: NDArray[np.int64]
    sums: NDArray[np.float64]
    squares: float
