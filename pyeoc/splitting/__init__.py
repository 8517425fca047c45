"""Which rows are held out together: groups, folds and samples of rows."""

from pyeoc.splitting.dependence import Dependence, find_dependence
from pyeoc.splitting.duplicates import refuse_repeated_rows as refuse_repeated_rows
from pyeoc.splitting.folds import make_folds
from pyeoc.splitting.samples import sample_rows as sample_rows

__all__ = ["Dependence", "find_dependence", "make_folds"]
