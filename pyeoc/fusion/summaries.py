"""The values that pass between a rule's optional methods and `PairFusion`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc.outputs import Outputs


class Reduction(NamedTuple):
    """How a rule that learns nothing combines the members.

    Parameters
    ----------
    name : {"majority", "sum", "product", "minimum", "maximum", "median"}
        The plurality vote, or one of the reductions of `FixedRule`.
    mean_settles_ties : bool, default=False
        Whether the members' mean decides among classes that tie for the lead.

    Examples
    --------
    >>> from pyeoc.fusion import FixedRule
    >>> FixedRule("minimum").reduction()
    Reduction(name='minimum', mean_settles_ties=True)
    """

    name: str
    mean_settles_ties: bool = False


class ClassSums(NamedTuple):
    """The members' outputs, weighted and summed over the rows of each true class.

    Parameters
    ----------
    layout : Outputs
        It has no rows, and tells the kind of output, the members and the classes.
    positions, sums : ndarray
        The flat positions and the values of the non-zero entries of an array of shape
        (n_members, output classes, true classes).
    squares : float
        The weighted sum of the rows' squared lengths.

    Examples
    --------
    One member voted for each of two classes five times, and was always right:

    >>> import numpy as np
    >>> from pyeoc.fusion import ClassSums, NaiveBayes
    >>> from pyeoc.outputs import Outputs
    >>> layout = Outputs.empty("votes", np.array(["a", "b"]), 1)
    >>> sums = ClassSums(layout, np.array([0, 3]), np.array([5.0, 5.0]), 10.0)
    >>> NaiveBayes().fit_class_sums(sums).predict([["b"]]).tolist()
    ['b']
    """

    layout: Outputs
    positions: NDArray[np.int64]
    sums: NDArray[np.float64]
    squares: float
