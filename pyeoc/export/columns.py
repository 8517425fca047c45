"""The graph's inputs, and `ColumnEncoder`'s reading of them."""

import numpy as np

from pyeoc.export.graph import Graph, Tensor
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder, DateEncoding, NumberEncoding
from pyeoc.preprocessing.categories import GAP, spell
from pyeoc.preprocessing.number_text import TIME, plain_number
from pyeoc.preprocessing.screening import KEY
from pyeoc.preprocessing.tables import as_table

# What a gap becomes when a program turns a column into text.
_GAPS = [GAP, "nan", "NaN", "<NA>", "NaT"]


def encoded_table(graph: Graph, encoder: ColumnEncoder) -> Tensor:
    """Declares the inputs, and returns what `encoder.transform` makes of them."""
    width, names = encoder.n_features_in_, encoder.column_names_
    for position, encoding in encoder.encodings_.items():
        if isinstance(encoding, DateEncoding) or (
            isinstance(encoding, NumberEncoding) and encoding.unit == TIME
        ):
            raise ValueError(
                f"the column {names[position] if names else position!r} holds dates or times, "
                "which ONNX has no type for. Turn it into numbers, such as days and the month, or "
                "leave it out, and fit the model again."
            )
    categories = {i: e for i, e in encoder.encodings_.items() if isinstance(e, CategoryEncoding)}
    texts = {i for i, encoding in categories.items() if not _are_numbers(encoding)}
    used = encoder.sources_.tolist()
    numeric = [i for i in used if i not in categories]
    if names:
        texts |= {i for i, reason in encoder.left_out_.items() if reason != KEY}
        cells = {i: graph.input(name, i in texts, 1) for i, name in enumerate(names)}
        numbers = [graph.concat([cells[i] for i in numeric])] if numeric else []
    else:
        table = graph.input("X", bool(texts), width)
        read = _parsed if texts else lambda _, x: x
        numbers = [read(graph, graph.columns(table, numeric))] if numeric else []
        cells = {i: graph.columns(table, [i]) for i in categories}
        cells |= {i: read(graph, cell) for i, cell in cells.items() if i not in texts}
    if not encoder.keeps_infinity_:
        numbers = [graph.finite_or_gap(block) for block in numbers]
    codes = [
        (_text_codes if i in texts else _number_codes)(graph, encoding, cells[i])
        for i, encoding in categories.items()
    ]
    joined = graph.concat(numbers + codes)
    return graph.columns(joined, np.argsort(numeric + list(categories))) if codes else joined


def _are_numbers(encoding: CategoryEncoding) -> bool:
    """Whether the levels are spelled as numbers are, unlike "007" or "3+"."""
    return all(level == GAP or spell(plain_number(level)) == level for level in encoding.levels)


def _parsed(graph: Graph, text: Tensor) -> Tensor:
    is_gap = graph.look_up(text, np.array(_GAPS, object), np.ones(len(_GAPS), np.int64), 0)
    filled = graph.op("Where", graph.cast(is_gap, bool), np.array("NaN", object), text)
    return graph.cast(filled, np.float64)


def _text_codes(graph: Graph, encoding: CategoryEncoding, text: Tensor) -> Tensor:
    spellings = np.array(list(dict.fromkeys(encoding.levels + _GAPS)), object)
    codes = encoding.encode(as_table(spellings[:, None]).column(0))[:, 0]
    return graph.look_up(text, spellings, codes, np.nan)


def _number_codes(graph: Graph, encoding: CategoryEncoding, numbers: Tensor) -> Tensor:
    known = {float(level): code for code, level in enumerate(encoding.levels) if level != GAP}
    # The operator needs a key, even for a category that has none but the gap.
    keys, values = np.array([*known.items(), (np.inf, np.nan)]).T
    codes = graph.look_up(numbers, keys, values, np.nan)
    gap_code = encoding.levels.index(GAP) if GAP in encoding.levels else np.nan
    return graph.op("Where", graph.op("IsNaN", numbers), float(gap_code), codes)
