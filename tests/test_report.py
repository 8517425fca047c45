from html.parser import HTMLParser

from pyeoc.report import write_report
from pyeoc.selection import GeneticSelector
from pyeoc.study import run_study
from tests.support import random_votes


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_keeps_text_as_text(tmp_path):
    votes, y = random_votes(200, 5, 3)
    markup = '<script>"$x_$'
    result = run_study(
        {f"{markup}{i}": column for i, column in enumerate(votes.T)},
        y,
        pool="precomputed",
        objectives={markup: "vote_error"},
        selector=GeneticSelector(n_generations=5),
        n_replications=2,
    )
    path = tmp_path / "study.html"
    write_report(result, path, title=markup, description=markup, loading=f"# {markup}")
    page = Page(path)
    assert "script" not in page.tags and f"{markup}0" in page.text
    assert len(page.links) == 6 and all(link.startswith("data:image/png") for link in page.links)
    landmarks = ["Recommended:", "95% interval", result.code(f"# {markup}"), "Oracle"]
    positions = [page.text.index(landmark) for landmark in landmarks]
    assert positions == sorted(positions)
