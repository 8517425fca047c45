"""Pictures, with matplotlib (the `plot` extra). Each takes `ax=` and returns the axes."""

from pyeoc.plots.canvas import save_figure
from pyeoc.plots.codes import plot_code
from pyeoc.plots.members import kappa_error, plot_kappa_error, plot_pairwise
from pyeoc.plots.models import plot_calibration, plot_importances, plot_roc
from pyeoc.plots.ranks import plot_critical_difference
from pyeoc.plots.searches import plot_front, plot_history
from pyeoc.plots.studies import plot_boxes, plot_sizes, plot_table

__all__ = [
    "kappa_error",
    "plot_boxes",
    "plot_calibration",
    "plot_code",
    "plot_critical_difference",
    "plot_front",
    "plot_history",
    "plot_importances",
    "plot_kappa_error",
    "plot_pairwise",
    "plot_roc",
    "plot_sizes",
    "plot_table",
    "save_figure",
]
