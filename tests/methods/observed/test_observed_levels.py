"""Error rates and effect sizes, by simulation."""

from dataclasses import replace

import numpy as np
import pytest

import difkit as dk
from difkit.methods.mantel_haenszel import ets_class
from difkit.methods.observed.ordinal import Regression

METHODS = [dk.mantel_haenszel, dk.logistic, dk.sibtest]


def rasch(sizes, impact=0.0, n_items=20, steps=(0,), dif=0.0):
    difficulty = np.linspace(-1.5, 1.5, n_items)[np.arange(n_items) * 7 % n_items]
    difficulty = np.tile(difficulty[:, None] + steps, (len(sizes), 1, 1))
    difficulty[1:, 3] += dif
    items = dk.Items(np.ones((len(sizes), n_items)), difficulty)
    return dk.Design(sizes=sizes, items=items, means=np.linspace(0, impact, len(sizes)))


def sample(design, seed, gaps=None):
    data = design.sample(seed)
    if gaps is None:
        return data
    return replace(
        data, answers=np.where(gaps(data, np.random.default_rng(seed)), -1, data.answers)
    )


def focal_skips(data, rng):
    return rng.random(data.answers.shape) < 0.3 * data.membership[:, None]


def focal_skips_hard_items(data, rng):
    return focal_skips(data, rng) & (data.answers.mean(axis=0) < data.answers.mean())


def uneven_booklets(data, rng):
    """70% missing by design. The focal group favours some booklets, and skips more besides."""
    n_people, n_items = data.answers.shape
    booklet = rng.integers(np.where(rng.random(n_people) < 0.6 * data.membership, 3, 10))
    block = (np.arange(n_items) * 10 // n_items - booklet[:, None]) % 10
    return (block > 2) | (rng.random(block.shape) < 0.1 * data.membership[:, None])


def false_alarms(method, design, gaps=None):
    """Of 1,200 tests, so that the standard error is .006."""
    runs = range(1200 // len(design.item_names))
    p = np.concatenate([method(sample(design, seed, gaps)).omnibus.p for seed in runs])
    assert not np.isnan(p).any()
    return np.mean(p < 0.05)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("sizes", "options", "gaps"),
    [
        ((500, 500), {}, None),
        ((500, 500, 500), {"steps": (-1, 1)}, None),
        ((500, 500), {}, focal_skips),
        ((3000, 3000), {"n_items": 60}, uneven_booklets),
    ],
)
def test_the_level_holds(method, sizes, options, gaps):
    # Only logistic regression's straight line needs groups of equal ability.
    design = rasch(sizes, impact=0 if method is dk.logistic else -0.7, **options)
    assert 0.025 < false_alarms(method, design, gaps) < 0.07


def test_many_small_groups_do_not_inflate_logistic_regression():
    design = rasch((500, *[15] * 10))
    assert 0.025 < false_alarms(dk.logistic, design) < 0.07
    assert dk.logistic(design.sample(1)).table["note"].str.startswith("score test").all()


@pytest.mark.parametrize("gaps", [focal_skips, focal_skips_hard_items])
def test_filling_gaps_favours_neither_group_on_easy_or_hard_items(gaps):
    design = rasch((40_000, 40_000), impact=-1)
    whole, gappy = (dk.mantel_haenszel(sample(design, 1, g)).omnibus.effect for g in (None, gaps))
    trend = np.polyfit(design.truth(1).difficulty[0, :, 0], gappy - whole, 1)
    assert np.abs(trend).max() < 0.03  # delta units; ETS calls anything under 1 negligible


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gaps", [focal_skips, uneven_booklets])
def test_dif_is_found_despite_gaps(method, gaps):
    data = sample(rasch((5000, 5000), n_items=60, dif=0.8), 1, gaps)
    assert method(data, purify=True, alpha=0.001).flagged == ["item04"]


@pytest.mark.parametrize("steps", [(0,), (-1, 0, 1)])
def test_the_standard_error_of_d_dif_is_its_spread(steps):
    design = rasch((300, 200), n_items=8, steps=steps, dif=0.5)
    sizes = [dk.mantel_haenszel(design.sample(seed)).effect_sizes() for seed in range(200)]
    d_dif, se = (np.array([size[name] for size in sizes]) for name in ("d_dif", "d_dif_se"))
    assert np.mean(d_dif.std(axis=0) / se.mean(axis=0)) == pytest.approx(1, abs=0.05)


def test_d_dif_recovers_the_rasch_difference_and_nagelkerke_does_not_underflow():
    design = rasch((30_000, 30_000), impact=-0.5, dif=1.0)
    data, anchors = design.sample(1), design.item_names[4:]
    row = dk.mantel_haenszel(data, anchors).effects.loc[("item04", "focal")]
    assert row["d_dif"] == pytest.approx(-2.35, abs=3 * row["d_dif_se"])
    assert row["ets_class"] == "C" and row["mean_difference"] < -0.1
    row = dk.logistic(data, anchors).effects.loc[("item04", "focal")]
    assert 0.035 < row["r2_change_total"] < 0.07
    assert (row["jodoin_gierl_class"], row["zumbo_thomas_class"]) == ("B", "A")


def test_ets_classes_need_both_size_and_significance():
    d_dif, se, p, expected = zip(
        (0.99, 0.1, 0.0, "A"),
        (-3.0, 2.0, 0.06, "A"),
        (1.0, 0.1, 0.0, "B"),
        (1.49, 0.1, 0.0, "B"),
        (-1.5, 0.31, 0.0, "B"),
        (-1.5, 0.30, 0.0, "C"),
        (np.nan, np.nan, 0.0, ""),
        strict=True,
    )
    assert tuple(ets_class(np.array(d_dif), np.array(se), np.array(p))) == expected


def test_a_group_that_the_score_separates_narrowly_still_converges():
    # In two forms the focal group's answers turn from wrong to right at nearly the same score,
    # so its slope has to climb into the thousands before the likelihood levels off.
    counts = np.zeros((1, 2, 2, 2, 3))
    counts[0, :, 0] = [[30, 20, 10], [10, 20, 30]]
    counts[0, 0, 1, 0, :2] = counts[0, 1, 1, 1, 1:] = 1
    score = np.array([[[-1, 0, 1], [-1, 0.002, 1]]])
    _, _, full = Regression(counts, score).fit_nested()
    reference_alone, _, _ = Regression(counts[:, :, :1], score).fit_nested()
    assert full.loglik == pytest.approx(reference_alone.loglik, abs=1e-4) and full.infinite[0, -1]
