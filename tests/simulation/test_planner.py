import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

import difkit as dk

# With no slope to speak of, an item is a coin, and the power of comparing two coins is known.
COINS = dk.Design(sizes=(50, 50), items=dk.Items(np.full(10, 1e-6), np.zeros(10)))
BIASED = COINS.with_dif(COINS.item_names[:8], difficulty=0.5e6)


def two_proportions(data):
    a, b = (data.answers[data.membership == g] for g in (0, 1))
    variance = a.var(axis=0, ddof=1) / len(a) + b.var(axis=0, ddof=1) / len(b)
    return 2 * stats.norm.sf(np.abs(a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(variance))


@pytest.mark.parametrize("start", [100, 3000])
def test_the_plan_matches_the_textbook_formula(start):
    p = expit(-0.5)
    effect = (0.5 - p) / np.sqrt(0.25 + p * (1 - p))
    each = optimize.brentq(lambda n: stats.norm.cdf(effect * np.sqrt(n) - 1.96) - 0.8, 10, 1e4)
    plan = dk.sample_size(BIASED.resized(start), 0.8, two_proportions, replications=150)
    assert plan.total == pytest.approx(2 * each, rel=0.1)
    assert plan.power.estimate >= 0.8 > plan.table.query("total < @plan.total")["power"].max()
    assert f"{plan.total:,} people" in repr(plan)
    assert "no adjustment" in plan._repr_html_()


def test_the_plan_holds_on_fresh_data():
    plan = dk.sample_size(dk.designs.harpole((600, 200), dif_size=0.7), 0.7, replications=40)
    assert plan.sizes[0] / plan.sizes[1] == pytest.approx(3, rel=0.02)
    fresh = dk.simulate(plan.design, {"Wald": dk.wald}, 60, seed=9).rate("Wald", "power")
    assert fresh.estimate == pytest.approx(0.7, abs=0.08)


def test_untested_items_and_failures_are_misses():
    def timid(data):
        if len(data.answers) < 100:
            raise ValueError("too few")
        return [0.0] + [0.0 if len(data.answers) >= 400 else np.nan] * 9

    assert 400 <= dk.sample_size(BIASED, 0.8, timid, replications=2).total <= 420
    assert 100 <= dk.sample_size(BIASED.resized(300), 0.1, timid, replications=2).total <= 105


def test_the_search_stops_at_twenty_a_group():
    assert dk.sample_size(BIASED, 0.8, lambda data: [0.0] * 10, replications=2).sizes == (20, 20)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"power": 80}, "share between"),
        ({"design": COINS}, "No studied item has DIF"),
        ({"design": [BIASED]}, r"one dk\.Design"),
        ({"largest": 10}, "need 40"),
        ({"largest": 150}, "Even 150 people give a power of only"),
        ({"method": lambda data: data.anwsers}, "anwsers"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(changes, words):
    with pytest.raises((TypeError, ValueError), match=words):
        dk.sample_size(**{"design": BIASED, "method": two_proportions, **changes}, replications=5)
