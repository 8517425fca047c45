"""Users' files (CSV, TSV, Excel, Parquet, ARFF, LIBSVM, NumPy) as features or votes, and labels."""

from pyeoc.pools.predictions import PredictionPool
from pyeoc.preprocessing.one_hot import TableClassifier, TableEncoder
from pyeoc.readers.dataset import Dataset, read_dataset
from pyeoc.readers.files import FORMATS, read_table
from pyeoc.readers.table import Dialect, Table

__all__ = [
    "FORMATS",
    "Dataset",
    "Dialect",
    "PredictionPool",
    "Table",
    "TableClassifier",
    "TableEncoder",
    "read_dataset",
    "read_table",
]
