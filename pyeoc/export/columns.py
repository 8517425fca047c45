"""The graph's inputs, and `ColumnEncoder`'s reading of them."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import numpy as np

from pyeoc._errors import ParameterError
from pyeoc.export.dates import encoded_times
from pyeoc.export.graph import Graph, Tensor
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder, DateEncoding
from pyeoc.preprocessing.categories import GAP
from pyeoc.preprocessing.number_text import TIME
from pyeoc.preprocessing.tables import as_table

# What a gap becomes when a program turns a column into text.
_GAPS = [GAP, "nan", "NaN", "<NA>", "NaT"]


def encoded_table(graph: Graph, encoder: ColumnEncoder, source: Tensor | None = None) -> Tensor:
    """What `encoder.transform` makes of a matrix of numbers, or else of inputs that it declares."""
    categories, times = {}, {}
    for position, encoding in encoder.encodings_.items():
        column = encoder.column_names_[position] if encoder.column_names_ else str(position)
        if isinstance(encoding, CategoryEncoding):
            categories[position] = encoding
            continue
        graph.formats[column] = asdict(encoding)
        if isinstance(encoding, DateEncoding) or encoding.unit == TIME:
            _require_seconds(graph, column)
            times[position] = encoding
    texts = set(encoder.text_columns_)
    read = partial(graph.columns, source) if source else _declare_inputs(graph, encoder, texts)

    plain = [i for i in encoder.sources_.tolist() if i not in categories and i not in times]
    blocks = [read(plain)] if plain else []
    blocks += [encoded_times(graph, encoding, read([i])) for i, encoding in times.items()]
    if not encoder.keeps_infinity_:
        blocks = [graph.finite_or_gap(block) for block in blocks]
    for i, encoding in categories.items():
        blocks.append((_text_codes if i in texts else _number_codes)(graph, encoding, read([i])))
    columns = np.array([*plain, *times, *categories])
    sources = columns.repeat(np.bincount(encoder.sources_)[columns])
    joined = graph.concat(blocks)
    is_in_order = np.array_equal(sources, encoder.sources_)
    return joined if is_in_order else graph.columns(joined, np.argsort(sources, kind="stable"))


def _declare_inputs(
    graph: Graph, encoder: ColumnEncoder, texts: set[int]
) -> Callable[[list[int]], Tensor]:
    """Returns a function that gives a column of text, or any columns of numbers, by position."""
    if encoder.column_names_:
        cells = [graph.input(name, i in texts, 1) for i, name in enumerate(encoder.column_names_)]
        return lambda positions: graph.concat([cells[i] for i in positions])
    table = graph.input("X", bool(texts), encoder.n_features_in_)

    def read(positions: list[int]) -> Tensor:
        is_whole = len(positions) == encoder.n_features_in_
        block = table if is_whole else graph.columns(table, positions)
        return _parsed(graph, block) if texts and positions[0] not in texts else block

    return read


def _require_seconds(graph: Graph, column: str) -> None:
    if not graph.times_as_seconds:
        raise ParameterError(
            f"the column {column!r} holds dates or times, which ONNX has no type for.",
            "Pass {times_as_seconds} to make it an input of float64 seconds, counted from 1970 for "
            "a date, or fit without the column.",
            times_as_seconds=True,
        )


def _parsed(graph: Graph, text: Tensor) -> Tensor:
    """Reads numbers from text. Cast cannot read gaps and booleans, so they are looked up."""
    words = dict.fromkeys(_GAPS, np.nan) | {"True": 1, "true": 1, "False": 0, "false": 0}
    of_words = graph.look_up(
        text, np.array(list(words), object), np.array(list(words.values())), -1
    )
    is_number = graph.op("Equal", of_words, -1.0)
    numbers = graph.cast(graph.op("Where", is_number, text, np.array("0", object)), np.float64)
    return graph.op("Where", is_number, numbers, of_words)


def _text_codes(graph: Graph, encoding: CategoryEncoding, text: Tensor) -> Tensor:
    spellings = np.array(list(dict.fromkeys(encoding.levels + _GAPS)), object)
    codes = encoding.encode(as_table(spellings[:, None]).column(0))[:, 0]
    return graph.look_up(text, spellings, codes, np.nan)


def _number_codes(graph: Graph, encoding: CategoryEncoding, numbers: Tensor) -> Tensor:
    levels = [{"False": "0", "True": "1"}.get(level, level) for level in encoding.levels]
    known = {float(level): code for code, level in enumerate(levels) if level != GAP}
    # The operator needs a key, even for a category that has none but the gap.
    keys, values = np.array(list(({np.inf: np.nan} | known).items())).T
    codes = graph.look_up(numbers, keys, values, np.nan)
    gap_code = encoding.levels.index(GAP) if GAP in encoding.levels else np.nan
    return graph.op("Where", graph.op("IsNaN", numbers), float(gap_code), codes)
