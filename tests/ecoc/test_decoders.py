import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from pyeoc import _core, ecoc
from pyeoc.ecoc.holdout import HeldOut
from pyeoc.ecoc.kernel_decoder import KernelDecoder
from pyeoc.ecoc.loss_decoder import LossDecoder
from tests.reference import ecoc as reference
from tests.support import layouts

CODES = {
    "dense": ecoc.design_code(11, 17, random_state=0),
    "one_vs_one": ecoc.one_vs_one_code(7),
    "mixed": np.hstack([ecoc.ordinal_code(300), ecoc.sparse_random_code(300, 20, random_state=0)]),
}


def noisy_outputs(code, n_samples, spread=1.0):
    rng = np.random.default_rng(0)
    target = rng.integers(len(code), size=n_samples)
    return code[target].T + spread * rng.normal(size=(code.shape[1], n_samples)), target


def held_out(outputs, target, weights=None, groups=None):
    weights = np.ones(len(target)) if weights is None else weights
    return HeldOut(outputs, target, weights, np.arange(len(target)) if groups is None else groups)


@pytest.mark.parametrize("loss", reference.LOSSES)
@pytest.mark.parametrize("name", CODES)
def test_decoding_equals_the_reference(name, loss, isa):
    outputs, _ = noisy_outputs(CODES[name], 75)
    outputs[::5, ::3] = 0
    decoder = LossDecoder(CODES[name], loss).fit()
    losses = reference.total_losses(CODES[name], outputs, loss)
    probabilities = decoder.predict_proba(outputs)
    expected = reference.softmin(decoder.sharpness_ * losses)
    np.testing.assert_allclose(probabilities, expected, atol=1e-9)
    assert np.array_equal(decoder.predict(outputs), losses.round(8).argmin(axis=1))
    assert np.array_equal(decoder.predict(outputs), probabilities.argmax(axis=1))


@pytest.mark.parametrize("loss", reference.LOSSES)
def test_threads_batches_layouts_and_isa_change_nothing(loss, isa, tmp_path):
    code = CODES["one_vs_one"]
    outputs, _ = noisy_outputs(code, 20_000)
    decoder = LossDecoder(code, loss).fit()
    expected = decoder.predict_proba(outputs)
    for variant in layouts(outputs[:, :5], tmp_path).values():
        assert np.array_equal(decoder.predict_proba(variant), expected[:5])
    _core.use_isa("baseline")
    with threadpool_limits(1):
        assert np.array_equal(decoder.predict_proba(outputs), expected)


@pytest.mark.parametrize("loss", reference.LOSSES)
@pytest.mark.parametrize("size", [1e3, 1e300, np.inf])
def test_huge_outputs_still_decode(loss, size):
    code = CODES["dense"]
    probabilities = LossDecoder(code, loss).fit().predict_proba(code.T * size)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(probabilities.argmax(axis=1), np.arange(len(code)))


def test_calibration_finds_the_true_sharpness():
    # Under normal noise the log-odds are 2 × output / spread².
    outputs, target = noisy_outputs(CODES["dense"], 3000, spread=2.0)
    assert LossDecoder(CODES["dense"], "logistic").fit(held_out(outputs, target)).sharpness_ == 0.5


def test_bad_outputs():
    decoder = LossDecoder(CODES["dense"], "hinge").fit()
    with pytest.raises(ValueError, match="returned NaN"):
        decoder.predict(np.full((17, 3), np.nan))
    with pytest.raises(ValueError, match="17 columns, but there are outputs for 16"):
        decoder.predict(np.zeros((16, 3)))


def test_the_kernel_decoder_finds_curved_boundaries():
    outputs = np.random.default_rng(0).normal(size=(2, 1600))
    rings = np.digitize(np.hypot(*outputs), [0.9, 1.5])
    decoder = KernelDecoder(3).fit(held_out(outputs[:, :600], rings[:600]))
    assert np.mean(decoder.predict(outputs[:, 600:]) == rings[600:]) > 0.9
    assert np.isfinite(decoder.predict_proba(np.array([[np.inf, 1e300], [-np.inf, 0]]))).all()


def test_the_kernel_decoder_is_scored_without_each_rows_group():
    rng = np.random.default_rng(0)
    groups = np.arange(60).repeat(5)
    outputs, noise = rng.normal(size=(20, 60))[:, groups], rng.integers(3, size=60)[groups]
    decoder = KernelDecoder(3)
    unseen = decoder.fit_predict_proba(held_out(outputs, noise, groups=groups))
    assert np.mean(unseen.argmax(axis=1) == noise) < 0.5
    assert np.mean(decoder.predict(outputs) == noise) > 0.9


def test_the_kernel_decoder_follows_the_weights():
    outputs, target = np.ones((2, 300)), np.arange(300) % 3
    decoder = KernelDecoder(3).fit(held_out(outputs, target, np.where(target == 1, 3.0, 1.0)))
    np.testing.assert_allclose(decoder.predict_proba(outputs[:, :1]), [[0.2, 0.6, 0.2]], atol=0.06)


def test_the_kernel_decoder_takes_far_more_columns_than_rows():
    outputs, target = noisy_outputs(ecoc.exhaustive_code(15), 120)
    decoder = KernelDecoder(15).fit(held_out(outputs, target))
    assert decoder.projection_.shape == (2**14 - 1, 60)
    assert np.mean(decoder.predict(outputs) == target) > 0.9
