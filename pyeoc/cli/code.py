"""`pyeoc code`."""

from argparse import Namespace

from pyeoc.cli import output
from pyeoc.ecoc import design_code, measure_code


def run(arguments: Namespace) -> None:
    output.check_outputs([arguments.output, arguments.plot], [])
    code = design_code(arguments.classes, arguments.columns, random_state=arguments.seed)
    if arguments.plot:
        from pyeoc.plots.canvas import write_figure
        from pyeoc.plots.codes import CODE_SIZE, plot_code

        write_figure(arguments.plot, lambda ax: plot_code(code, ax=ax), CODE_SIZE)
    output.emit("".join(",".join(map(str, row)) + "\n" for row in code.tolist()), arguments.output)
    measures, n_columns = measure_code(code), code.shape[1]
    capped = " (no more distinct ones exist)" if n_columns < arguments.columns else ""
    output.tell(
        f"{len(code):,} classes, {n_columns:,} columns{capped}. Least row distance "
        f"{measures.min_row_distance:g}, which corrects {measures.correcting_power} wrong "
        f"column(s); least column distance {measures.min_column_distance:g}."
    )
