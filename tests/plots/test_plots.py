import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial import KDTree
from sklearn.metrics import cohen_kappa_score

from pyeoc import diversity, ecoc, plots
from pyeoc.plots.canvas import png_bytes
from pyeoc.plots.codes import CODE_SIZE
from pyeoc.plots.labels import objective_label, rule_label
from pyeoc.selection import OBJECTIVES, GeneticSelector
from pyeoc.study import run_study
from pyeoc.study.catalogue import RULES
from tests.support import random_votes

VOTES, Y = random_votes(300, 6, 4)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def selector(**options):
    return GeneticSelector(population_size=16, n_generations=12, random_state=0, **options)


def test_kappa_is_cohens_on_the_labels():
    votes = np.column_stack([VOTES, np.zeros((300, 2), int)])
    *pairs, constant = plots.kappa_error(votes, Y).itertuples()
    for pair in pairs:
        both = votes[:, [pair.first, pair.second]]
        assert pair.kappa == pytest.approx(cohen_kappa_score(*both.T), abs=1e-12)
        assert pair.error == pytest.approx((both != Y[:, None]).mean())
    assert len(pairs) == 27 and constant.kappa == 1


def test_kept_pairs_stand_out(ax):
    plots.plot_kappa_error(VOTES, Y, np.arange(6) < 3, ax=ax)
    assert [len(points.get_offsets()) for points in ax.collections] == [15, 3]


def test_of_many_pairs_only_covered_ones_are_left_out(ax):
    votes, y = random_votes(200, 400, 3)
    every = plots.kappa_error(votes, y)[["kappa", "error"]].to_numpy() * [1, 100]
    drawn = plots.plot_kappa_error(votes, y, ax=ax).collections[0].get_offsets().data
    spans = np.ptp(every, axis=0)
    assert len(drawn) < len(every) / 2
    assert KDTree(drawn / spans).query(every / spans)[0].max() < 0.005


def test_the_heat_map_shows_the_measure_and_takes_any_name(ax):
    named = {f"${i}^_\\oops$": column for i, column in enumerate(VOTES.T)}
    shown = plots.plot_pairwise(named, Y, "disagreement", ax=ax).images[0].get_array()
    np.testing.assert_allclose(shown.data, diversity.pairwise(VOTES, Y, "disagreement"))
    assert png_bytes(lambda ax: plots.plot_pairwise(named, Y, ax=ax)).startswith(b"\x89PNG")


def test_history_on_both_sets(ax):
    fitted = selector().fit(VOTES[:150], Y[:150], X_val=VOTES[150:], y_val=Y[150:])
    curves = [line.get_ydata() for line in plots.plot_history(fitted, ax=ax).lines]
    np.testing.assert_array_equal(
        curves, [100 * fitted.history_[key] for key in ("objective", "validation")]
    )
    assert ax.get_ylabel() == "Vote error (%)"
    with pytest.raises(ValueError, match="pareto=True"):
        plots.plot_front(fitted, ax=ax)


def test_only_errors_and_accuracies_are_in_percent(ax):
    plots.plot_history({"objective": [0.7, 0.6]}, objective="log_loss", ax=ax)
    assert (ax.get_ylabel(), list(ax.lines[0].get_ydata())) == ("Log loss", [0.7, 0.6])


def test_every_objective_and_rule_has_a_label_of_its_own():
    for labels in [*map(objective_label, OBJECTIVES)], [*map(rule_label, RULES)]:
        assert len(set(labels)) == len(labels)
        assert not [label for label in labels if "_" in label or "..." in label or label in RULES]


@pytest.mark.parametrize(
    ("name", "start"), [("a.pdf", b"%PDF"), ("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")]
)
def test_the_extension_chooses_the_format(ax, tmp_path, name, start):
    plots.plot_kappa_error(VOTES, Y, ax=ax)
    plots.save_figure(ax, tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert content.startswith(start)
    assert (b"/FontFile2" in content) == (name == "a.pdf")


def test_an_unknown_extension_writes_nothing(ax, tmp_path):
    with pytest.raises(ValueError, match="valid names are: pdf, png, svg"):
        plots.save_figure(ax.figure, tmp_path / "a.docx")
    assert not list(tmp_path.iterdir())


def test_front_against_cost(ax):
    fitted = selector(pareto=True, costs=np.arange(1.0, 7)).fit(VOTES, Y)
    plots.plot_front(fitted, ax=ax)
    assert ax.get_xlabel() == "Cost"
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), fitted.front_["cost"])


def test_pictures_of_a_study():
    result = run_study(
        VOTES,
        Y,
        pool="precomputed",
        objectives=["q", "vote_error"],
        selector=selector(),
        n_replications=3,
    )
    table, boxes, sizes = Figure().subplots(3)
    figures = [float(text.get_text()) for text in plots.plot_table(result, ax=table).texts]
    np.testing.assert_allclose(figures, 100 - 100 * result.table().to_numpy().ravel(), atol=0.0051)
    plots.plot_boxes(result, "NB", ax=boxes)
    assert [label.get_text() for label in boxes.get_xticklabels()] == ["Yule's Q", "Vote error"]
    assert [label.get_text() for label in table.get_yticklabels()][1:] == ["Yule's Q", "Vote error"]
    (median,) = [line for line in boxes.lines if "range over 3 search seeds" in line.get_label()]
    runs = result.runs.query("rule == 'NB' and objective == 'q'")
    assert median.get_ydata()[0] == pytest.approx(100 - 100 * runs["accuracy"].median())
    whole_pool = plots.plot_sizes(result, ax=sizes).collections[0].get_offsets()[0]
    np.testing.assert_allclose(whole_pool, [6, 100 * (1 - result.table().iloc[0, 0])])


def test_code_with_its_distances(ax):
    code = ecoc.exhaustive_code(4)
    matrix, distances = plots.plot_code(code, list("abcd"), ax=ax).child_axes
    np.testing.assert_array_equal(matrix.images[0].get_array(), code)
    assert [text.get_text() for text in distances.texts] == ["4"] * 12


def test_both_panels_of_a_code_lie_within_the_figure():
    figure = Figure(CODE_SIZE, layout="constrained")
    plots.plot_code(ecoc.one_per_class_code(30), ax=figure.add_subplot())
    figure.draw_without_rendering()
    assert all(figure.bbox_inches.contains(*point) for point in figure.get_tightbbox().corners())
