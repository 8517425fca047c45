import hashlib
import io
import json
import urllib.request
from email.message import Message
from urllib.error import URLError
from urllib.response import addinfourl

import numpy as np
import pytest

from pyeoc.cli import main
from pyeoc.reproduce import data
from pyeoc.reproduce.digit_features import digit_features


class FakeOpenML(urllib.request.HTTPSHandler):
    """Answers in OpenML's formats without a network, so that scikit-learn's own parsers run."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def publish(self, data_id, X, y, label="class", default_target=None):
        names = [*(f"f{i}" for i in range(X.shape[1])), label]
        levels = sorted(set(map(str, y)))
        types = ["numeric"] * X.shape[1] + ["{" + ",".join(levels) + "}"]
        lines = ["@relation r", *map("@attribute {} {}".format, names, types), "@data"]
        lines += [",".join(map(str, [*row, target])) for row, target in zip(X, y, strict=True)]
        arff = "\n".join(lines).encode()
        features = [
            {
                "index": str(i),
                "name": name,
                "data_type": "nominal" if name == label else "numeric",
                "is_target": str(name == (default_target or label)).lower(),
                "is_ignore": str(name == label and default_target is not None).lower(),
                "is_row_identifier": "false",
                "number_of_missing_values": "0",
            }
            for i, name in enumerate(names)
        ]
        description = {
            "name": "r",
            "description": "",
            "format": "ARFF",
            "status": "active",
            "file_id": str(data_id),
            "url": f"https://openml.invalid/data/v1/download/{data_id}",
            "md5_checksum": hashlib.md5(arff).hexdigest(),
        }
        size = [{"name": "NumberOfInstances", "value": str(len(y))}]
        documents = {
            f"data/{data_id}": {"data_set_description": description},
            f"features/{data_id}": {"data_features": {"feature": features}},
            f"qualities/{data_id}": {"data_qualities": {"quality": size}},
        }
        self.pages |= {path: json.dumps(page).encode() for path, page in documents.items()}
        self.pages[f"download/{data_id}"] = arff

    def https_open(self, request):
        page = self.pages.get("/".join(request.full_url.split("/")[-2:]))
        if page is None:
            raise URLError("unreachable")
        response = addinfourl(io.BytesIO(page), Message(), request.full_url, 200)
        response.msg = "OK"
        return response


@pytest.fixture
def openml(monkeypatch, tmp_path):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    fake = FakeOpenML()
    urllib.request.install_opener(
        urllib.request.build_opener(urllib.request.ProxyHandler({}), fake)
    )
    yield fake
    urllib.request.install_opener(None)


@pytest.mark.parametrize("name", ["wdbc", "liver"])
def test_sets_with_numeric_labels_load_without_a_warning(openml, name):
    data_id, shape = data.OPENML[name]
    X, y = np.random.default_rng(0).integers(99, size=shape) / 4, np.arange(shape[0]) % 2 + 1
    # OpenML's own target for the liver set is its last feature, and it ignores the paper's.
    openml.publish(data_id, X, y, *(("selector", "f5") if name == "liver" else ()))
    features, labels = data.load_uci(name, None)
    np.testing.assert_array_equal(features, X)
    assert labels.astype(int).tolist() == y.tolist()


def test_another_shape_is_refused(openml):
    openml.publish(187, np.ones((4, 2)), [1, 2, 1, 2])
    with pytest.raises(ValueError, match=r"wine has shape .4, 2., not .178, 13."):
        data.load_uci("wine", None)


@pytest.mark.filterwarnings("ignore:A network error")
def test_no_network_is_one_line_that_names_the_option(openml, capsys, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert main(["reproduce", "uci"]) == 1
    message = capsys.readouterr().err
    assert message.startswith("pyeoc: error: Cannot fetch ionosphere")
    assert message.endswith("--data-dir.\n") and message.count("\n") == 1


def test_digit_features_come_from_mnist_wherever_it_is(openml, monkeypatch, tmp_path):
    images, y = np.random.default_rng(0).integers(120, size=(5, 28, 28)), np.arange(5)
    np.savez(
        tmp_path / "mnist.npz", X_train=images[:3], X_test=images[3:], y_train=y[:3], y_test=y[3:]
    )
    monkeypatch.setitem(data.OPENML, "mnist", (554, (5, 784)))
    openml.publish(554, images.reshape(5, 784), y)
    for folder in (tmp_path, None):
        X, labels = data.load_digit_features(folder)
        np.testing.assert_array_equal(X, digit_features(images))
        assert labels.astype(int).tolist() == y.tolist()
