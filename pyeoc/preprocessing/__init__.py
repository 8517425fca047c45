"""Tables with text, gaps and dates as numbers."""

from pyeoc.preprocessing.categories import CategoryEncoding
from pyeoc.preprocessing.column_encoder import ColumnEncoder
from pyeoc.preprocessing.dates import DateEncoding
from pyeoc.preprocessing.numeric import NumberEncoding
from pyeoc.preprocessing.one_hot import TableClassifier, TableEncoder

__all__ = [
    "CategoryEncoding",
    "ColumnEncoder",
    "DateEncoding",
    "NumberEncoding",
    "TableClassifier",
    "TableEncoder",
]
