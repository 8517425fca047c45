import numpy as np
from sklearn.datasets import load_digits

from pyeoc.reproduce.digit_features import digit_features
from tests.reference import digit_features as reference


def test_features_equal_the_reference():
    images = np.kron(load_digits().images[:12] * 15, np.ones((2, 2))).astype(np.uint8)
    expected = [reference.digit_features(image) for image in images]
    np.testing.assert_allclose(digit_features(images), expected, atol=1e-6)


def test_a_blank_image_has_no_features():
    assert digit_features(np.zeros((1, 28, 28))).tolist() == [[0] * 132]
