"""Tables for the terminal."""

import pandas as pd


def aligned(table: pd.DataFrame, n_left: int, separator: str = "  ") -> str:
    """A table of texts in columns, the first `n_left` of them flush left."""
    rows = [list(table.columns), *table.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if position < n_left else ">" for position in range(len(widths))]
    return "\n".join(
        separator.join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)
        )
        for row in rows
    )
