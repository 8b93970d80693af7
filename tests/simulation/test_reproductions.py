"""The stored results must be what today's code gives, and the page must be what is stored."""

import json

import numpy as np
import pandas as pd
import pytest

import difkit as dk
from difkit.resources import resource
from difkit.simulation import replicate
from reproduce import carroll_tables, harpole_tables, page
from reproduce.__main__ import COMMANDS, main
from reproduce.studies import EXPERIMENTS, SIZES

CHECKS = resource("data") / "simulations/checks"
HARPOLE = ["sizes", "focal_sd", "method", "group"]


def rerun(name, stored):
    experiment, place = EXPERIMENTS[name], stored["design"]
    # A sampler's draws differ between compilers, so NUTS has a test of its own.
    methods = {k: v for k, v in experiment.methods.items() if k not in ("NUTS", "Agreement")}
    design, seed = experiment.designs[place], experiment.seeds[place]
    return replicate(design, methods, seed, stored["replication"], anchors=experiment.anchors)


def checks(name):
    return [json.loads(line) for line in (CHECKS / f"{name}.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_stored_replications_come_out_again(name):
    for stored in checks(name):
        again = rerun(name, stored)
        assert again.outcomes
        assert again.failures.keys() <= stored["failures"].keys()
        for method, outcomes in again.outcomes.items():
            assert outcomes.keys() == stored["outcomes"][method].keys()
            for outcome, (total, count) in stored["outcomes"][method].items():
                # Counts are exact. An estimate is only as exact as the fit's stopping rule.
                slack = 0.002 * count if outcome.startswith("bias/") else 0
                expected = (pytest.approx(total, abs=slack), count)
                assert outcomes[outcome] == expected, f"{method}, {outcome}: rerun {name}"


@pytest.mark.stan
def test_a_stored_nuts_replication_comes_out_again_within_sampling_error():
    experiment, stored = EXPERIMENTS["harpole_nuts"], checks("harpole_nuts")[0]
    again = replicate(experiment.designs[0], experiment.methods, experiment.seeds[0], 0).outcomes
    for outcome in ("bias/slope/focal", "bias/difficulty/focal", "bias/mean/focal"):
        total, count = stored["outcomes"]["NUTS"][outcome]
        assert again["NUTS"][outcome] == (pytest.approx(total, abs=0.02 * count), count)
    agreed, effects = stored["outcomes"]["Agreement"]["same_decision"]
    assert again["Agreement"]["same_decision"] == (pytest.approx(agreed, abs=3), effects)


def test_carrolls_tables_come_from_the_stored_replications():
    rows = dk.reproduced("carroll_replications")
    stored = checks("carroll_three")[0]["outcomes"]["Wald"]["type_1_error_contrast"]
    assert rows.loc[0, ["false_flags", "clean"]].tolist() == stored
    by = ["metric", "groups", "bad_anchors"]
    medians = dk.reproduced("carroll_quartiles").query("statistic == 'median'").set_index(by)
    assert medians["estimate"].tolist() == pytest.approx(
        rows.groupby(by)["type_1_error"].median().tolist(), abs=1e-4
    )


@pytest.mark.parametrize(
    ("table", "conditions", "least"),
    [("harpole_summary", 18, 1000), ("harpole_nuts", 18, 20), ("carroll_summary", 36, 50)],
)
def test_every_published_condition_is_stored_in_full(table, conditions, least):
    rows = dk.reproduced(table)
    assert len(rows.loc[:, :"method"].drop(columns="method").drop_duplicates()) == conditions
    assert (rows["replications"] + rows["failures"]).min() >= least


def test_the_page_shows_the_stored_tables():
    text = page.PAGE.read_text(encoding="utf-8")
    assert page.filled(text) == text, "run python -m reproduce.page"
    assert all(f"<!-- {name} -->" in text for name in page.TABLES)
    assert all(f"python -m reproduce {name}" in text for name in COMMANDS)


def test_the_transcribed_matrices_give_the_accuracies_in_harpoles_text():
    cells = dk.published("harpole_confusion")
    whole = cells.groupby([*HARPOLE, "true"]).filter(lambda row: row["estimate"].notna().all())
    totals = whole.groupby([*HARPOLE, "true"])["estimate"].transform("sum")
    assert np.allclose(totals, np.where(whole["true"] == "N", 0.625, 0.125), atol=0.0025)
    accuracy = cells.query("true == found").groupby([*HARPOLE, "table"])["estimate"].sum()
    rates = dk.published("harpole_rates").query("outcome == 'accuracy'").set_index(HARPOLE)
    assert np.allclose(rates["estimate"].sort_index(), accuracy)
    stated = {
        "4.1": (0.617, 0.750),
        "4.2": (0.668, 0.708),
        "4.3": (0.621, 0.756),
        "4.4": (0.665, 0.709),
    }
    for table, extremes in stated.items():
        found = accuracy.xs(table, level="table")
        assert (found.min(), found.max()) == pytest.approx(extremes, abs=0.0011)


def test_an_unknown_table_names_the_known_ones():
    with pytest.raises(ValueError, match="harpole_confusion"):
        dk.published("../phq9")


def test_rates_by_focal_group_agree_with_the_runners_own():
    study = dk.simulate(dk.designs.harpole(), {"Wald": dk.wald}, 5)
    for outcome in ("accuracy", "type_1_error_either", "power_either"):
        by_group = harpole_tables.for_group(study, "focal").rate("Wald", outcome)
        assert by_group == pytest.approx(study.rate("Wald", outcome))


def test_the_anova_agrees_with_r():
    n = np.arange(60)
    factors = {
        "dif_percent": 5 + 10 * (n % 7 % 3),
        "bad_anchors": n % 5 // 3,
        "groups": 3 + 3 * (n % 4 == 0),
    }
    rows = pd.DataFrame({**factors, "type_1_error": np.sin(n) ** 2 + n % 5 / 4})
    found = carroll_tables.anova(rows)
    # anova(lm(type_1_error ~ dif_percent * bad_anchors * groups)) in R, with each as a factor.
    assert found["df"].tolist() == [2, 1, 1, 2, 2, 1, 2]
    assert found["sum_of_squares"].tolist() == pytest.approx(
        [0.036826, 5.5298615, 0.0012891, 0.1417087, 0.681519, 0.00107, 0.0315253], abs=1e-6
    )
    assert found.loc["bad_anchors", "estimate"] == pytest.approx(0.3933135, abs=1e-6)


def test_a_command_writes_tables_like_the_stored_ones(tmp_path):
    folders = ["--runs", str(tmp_path / "runs"), "--tables", str(tmp_path)]
    main(["harpole", "--replications", "1", "--workers", "1", *folders])
    written = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}
    assert len(written) == 4
    for name, table in written.items():
        assert table.columns.equals(dk.reproduced(name).columns)
    assert set(written["harpole_rates"]["sizes"]) == {":".join(map(str, s)) for s in SIZES}
