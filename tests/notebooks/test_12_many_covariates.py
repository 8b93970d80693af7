"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import chdtri

import difkit as dk
from difkit.exercises import all_exercises
from difkit.methods.tree.conditional import RaschFit
from difkit.simulation import Counts

WITH_DIF = ["item01", "item02", "item03", "item04"]
many_covariates = dk.designs.many_covariates


@pytest.fixture(scope="module")
def tree():
    return dk.rasch_tree(dk.datasets.spisa(), min_size=30)


def status(explorer, preset="Reset", **moves):
    explorer.buttons[preset].click()
    return explorer.set(**moves).wait().status


def test_the_quiz_and_its_tree(quoted, tree):
    quiz = tree.data
    assert quoted("from {} Bavarian") + quoted("quiz of {} items") == [*quiz.answers.shape]
    rates = 100 * quiz.to_frame().pivot_table("economy1", "spon", "gender", observed=True)
    said = quoted("readers, {}% of the men know the face and {}%") + quoted("from {}% of those")
    assert said == approx(
        [*rates.loc["daily", ["male", "female"]], rates["male"]["never"]], abs=0.5
    )
    assert tree.splits["covariate"].tolist() == ["gender", "spon", "spon"]
    assert quoted("groups of {}, {}, {} and {}.") == tree.leaves["n"].tolist()
    assert tree.difficulties.loc["economy1", 3] - tree.difficulties.loc["economy1", 7] > 2
    assert quoted("Gender moves {} items") == [len(tree.splits["items"][1])]
    men = dk.detect(tree.split_data(5), model="rasch")
    assert men.comparisons == (tree.split_data(5).groups[1],) and ">" in men.comparisons[0]
    effects = men.table["effect"]
    six = men.table.loc[tree.splits["items"][5]]
    clear = six.query("effect_low > 0 or effect_high < 0")
    assert clear.index.tolist() == ["economy1", "economy4"]
    favoured = {item: effects[item] > 0 for item in tree.splits["items"][5]}
    assert favoured == dict.fromkeys(["politics6", "economy1", "economy4", "economy8"], True) | {
        "science6": False,
        "science9": False,
    }
    for node in (1, 5):  # both covariates go with ability
        split = tree.split_data(node)
        assert np.diff(pd.Series(split.answers.sum(axis=1)).groupby(split.membership).mean()) > 1

    assert all_exercises()["12.2"].answer() == ["economy1", "economy4", "economy8"]
    assert not dk.wald(tree.split_data(5), model="2pl").flagged
    assert len(dk.wald(tree.split_data(1), model="2pl").flagged) >= 10


def test_the_residuals(quoted):
    data = many_covariates(by="age > 50", dif_size=1.0).sample(seed=2)
    age, tests = data.covariates["age"], dk.rasch_tree(data).tests.loc[1]
    running = pd.DataFrame(-RaschFit.of(data.answers).contributions).groupby(age).sum().cumsum()
    assert running[[0, 1]].idxmax().tolist() == [50, 50]
    assert quoted("to {} right answers") == approx([running[0].max()], abs=0.5)
    assert running[[8, 9]].abs().max(axis=None) < running[0].max() / 2
    assert quoted("has your {}.") == approx([tests.loc["age", "statistic"]], abs=0.05)
    df, critical = quoted("On {} degrees of freedom a single test needs {} to")
    assert [df, critical] == approx([tests.loc["hours", "df"], chdtri(df, 0.05)], abs=0.05)
    assert 0 < critical - tests.loc["hours", "statistic"] < 1
    assert quoted("its `p` is {}.") == approx([tests.loc["hours", "p"]], abs=0.005)
    assert (tests["p_adjusted"] < 0.05).tolist() == [name == "age" for name in tests.index]
    assert quoted("their median, {}.") == [age.median()]
    assert quoted("It falls to {}.") == approx([all_exercises()["12.1"].answer()], abs=0.05)


def test_the_tree_explorer():
    explorer = dk.explore.tree_splits()
    assert "Found: age ≤ 50; age > 50." in status(explorer)
    found = "group = focal and age ≤ 40; group = focal and age > 40; group = reference."
    assert found in status(explorer, "Interaction")
    steps = status(explorer, "Steady trend")
    assert steps.count(";") == 3 and status(explorer, "Steady trend", seed=3) != steps
    assert "no split" in status(explorer, "Chequerboard", seed=2)
    assert all("no split" in status(explorer, "Impact only", seed=seed) for seed in (4, 3, 2))
    assert "Found: language" in status(explorer, "Impact only", slope_ratio=3.0)
    gaps = np.array([row["gap"] for row in explorer.wait().data["items"]][:20])
    assert (gaps[::2] > gaps[1::2]).all()


def test_unequal_slopes(quoted):
    def splits(data):
        return Counts(split=(len(dk.rasch_tree(data, max_depth=1).splits), 1))

    def rate(impact, ratio):
        design = many_covariates(600, dif_size=0, impact=impact, slope_ratio=ratio)
        return dk.simulate(design, {"Tree": splits}, 20, seed=1).rate("Tree", "split")

    assert all(alone.low < 0.05 < alone.high for alone in (rate(1.5, 1), rate(0, 3)))
    assert quoted("With both, it is {}%") == [100 * rate(1.5, 3).estimate]


def test_the_lasso_on_known_truth(quoted):
    assert quoted("loses the same {},") == approx([30 * 0.1**2])
    data = many_covariates(by="language == 'second'", dif_size=1.0).sample(seed=1)
    result = dk.lasso(data, model="rasch", covariates=["group", "language", "school"])
    first_clean = (result.sizes.drop(columns=WITH_DIF) > 0).any(axis=1).idxmax()
    assert result.selected == WITH_DIF
    assert quoted("At step {}, just") == [first_clean] == [result.chosen + 1]
    assert quoted("By the end {} items") == [result.path["selected"].iloc[-1]]
    effects = (result.penalised_effects(), result.refit.effects)
    said = quoted("is only {}, and the refit (`beta`) restores it to {},")
    assert said == approx([e["beta"]["item01", "language=second"] for e in effects], abs=0.005)
    margin = 1.96 * result.refit.effects["beta_se"]["item01", "language=second"]
    assert quoted("give or take {} for") == approx([margin], abs=0.005)
    by_aic = result.sizes.loc[result.path["aic"].idxmin()] > 0
    assert quoted("selects {} items, of which {} are") == [by_aic.sum(), by_aic[4:].sum()]


def test_the_lasso_explorer():
    explorer = dk.explore.lasso_path()
    assert "with 0 of the 4 with DIF and 0 of" in status(explorer, "Weak DIF")
    assert "with 4 of the 4 with DIF and 0 of" in status(explorer, "Weak DIF", people=3000)
    early = status(explorer, "Most items have DIF", step=4)
    assert "holds 0 of the 16" in early and early.endswith("4 of the 4 clean items.")


def test_the_lasso_on_the_quiz(quoted, tree):
    result = dk.lasso(tree.data, model="rasch", covariates=["gender", "spon"])
    both = set(result.selected) & set(tree.flagged)
    said = quoted("selects {} items and the tree flags {}, of which {} are")
    assert said == [len(result.selected), len(tree.flagged), len(both)]
    assert len(both) / 45 == approx(1 / 3, abs=0.03)
    largest = result.sizes.iloc[-1].nlargest(2)
    assert largest.index[0] == "economy1" and largest.iloc[0] > 1.25 * largest.iloc[1]
