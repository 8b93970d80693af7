"""Fill the tables of docs/reproductions.md from data/: python -m reproduce.page."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from difkit import published, reproduced

PAGE = Path(__file__).resolve().parent.parent / "docs/reproductions.md"
HARPOLE = ["sizes", "focal_sd"]
TABLES: dict[str, Callable[[], pd.DataFrame]] = {}


def table(make: Callable[[], pd.DataFrame]) -> Callable[[], pd.DataFrame]:
    TABLES[make.__name__] = make
    return make


def _number(value: float, digits: int) -> str:
    return re.sub(r"^-(?=\.0+$)", "", f"{value:.{digits}f}".replace("0.", ".", 1))


def column(rows: pd.DataFrame, by: list[str], digits: int = 3, **only: object) -> pd.Series:
    """The estimates of the rows that have these values, as text with their intervals."""
    rows = rows[(rows[list(only)] == pd.Series(only)).all(axis=1)].set_index(by)
    text = [
        _number(estimate, digits)
        + ("" if pd.isna(low) else f" ({_number(low, digits)}, {_number(high, digits)})")
        for estimate, low, high in rows.reindex(columns=["estimate", "low", "high"]).to_numpy()
    ]
    return pd.Series(text, rows.index)


def beside(columns: dict[str, pd.Series]) -> pd.DataFrame:
    order = next(iter(columns.values())).index
    return pd.DataFrame({name: values.reindex(order) for name, values in columns.items()})


def _harpole(method: str) -> pd.DataFrame:
    by, columns = [*HARPOLE, "group"], {}
    names = {"accuracy": "accuracy", "type_1_error_either": "Type I", "power_either": "power"}
    for outcome, name in names.items():
        only = {"method": method, "outcome": outcome}
        columns[f"{name}, his"] = column(published("harpole_rates"), by, 3, **only)
        columns[f"{name}, ours"] = column(reproduced("harpole_rates"), by, 3, **only)
    return beside(columns).query("group != 'focal2'").droplevel("group")


@table
def harpole_wald() -> pd.DataFrame:
    return _harpole("Wald")


@table
def harpole_mimic() -> pd.DataFrame:
    return _harpole("MIMIC")


@table
def harpole_bias() -> pd.DataFrame:
    rows = reproduced("harpole_bias").query("group == 'focal'")
    return beside(
        {
            f"{name}, {method}": column(rows, HARPOLE, 2, method=method, parameter=name)
            for name in ("slope", "difficulty", "mean")
            for method in ("Wald", "MIMIC")
        }
    )


@table
def harpole_convergence() -> pd.DataFrame:
    rows = reproduced("harpole_summary").query("outcome == 'untested_contrast'")
    failed = rows.pivot(index=HARPOLE, columns="method", values="failures").add_prefix("failed, ")
    untested = column(rows.query("estimate > 0.001"), HARPOLE, 4, method="Wald")
    return beside({"pairs untested, Wald": untested, **dict(failed.items())})


@table
def harpole_nuts() -> pd.DataFrame:
    rows = reproduced("harpole_nuts_pooled")
    rows = rows[rows["outcome"].isin(["accuracy", "type_1_error_either", "power_either"])]
    return beside({m: column(rows, ["outcome"], method=m) for m in ("NUTS", "Laplace")})


@table
def harpole_agreement() -> pd.DataFrame:
    rows = reproduced("harpole_nuts_pooled")
    return beside({"share": column(rows, ["outcome"], method="Agreement")})


@table
def standard_errors() -> pd.DataFrame:
    rows, by = reproduced("standard_errors_pooled"), ["sizes", "method"]
    names = {
        "type_1_error_contrast": "total test",
        "type_1_error_slope": "slope test",
        "type_1_error_intercept": "intercept test",
        "power_contrast": "power, total test",
    }
    return beside({name: column(rows, by, outcome=outcome) for outcome, name in names.items()})


@table
def latent_sd() -> pd.DataFrame:
    bias = reproduced("latent_sd_bias").query("group == 'focal' and parameter == 'slope'")
    rates = reproduced("latent_sd_rates").query("outcome == 'type_1_error_either'")
    return beside(
        {
            f"{name}: {method}": column(rows, ["focal_sd"], digits, sizes="500:500", method=method)
            for name, rows, digits in (("slope bias", bias, 2), ("Type I", rates, 3))
            for method in rows["method"].unique()
            if name == "Type I" or method.startswith("Bayesian")
        }
    )


def _carroll(name: str, by: list[str], digits: int, query: str = "estimate >= 0") -> pd.DataFrame:
    hers, ours = published(name).query(query), reproduced(name)
    metrics = {f"D = {d:g}": column(ours, by, digits, metric=d) for d in (1.702, 1)}
    return beside({"hers": column(hers, by, digits), **metrics})


@table
def carroll_quartiles() -> pd.DataFrame:
    by = ["groups", "bad_anchors", "statistic"]
    return _carroll("carroll_quartiles", by, 3, "statistic in ['q1', 'median', 'q3']")


@table
def carroll_power() -> pd.DataFrame:
    rows = reproduced("carroll_rates").query("method == 'Wald' and outcome == 'power_contrast'")
    by = ["groups", "bad_anchors"]
    return beside({f"D = {d:g}": column(rows, by, 2, metric=d) for d in (1.702, 1)})


@table
def carroll_shares() -> pd.DataFrame:
    rows = reproduced("carroll_shares").query("outcome == 'type_1_error' and metric > 1")
    return beside(
        {f"{n} bad anchors": column(rows, ["dif_percent"], bad_anchors=n) for n in (0, 2, 5)}
    )


@table
def carroll_group_means() -> pd.DataFrame:
    return _carroll("carroll_group_means", ["dif_groups", "statistic"], 3, "statistic == 'mean'")


@table
def carroll_anova() -> pd.DataFrame:
    return _carroll("carroll_anova", ["term"], 2)


@table
def carroll_covariances() -> pd.DataFrame:
    rows = reproduced("carroll_rates").query("groups == 3 and outcome == 'type_1_error_contrast'")
    by = ["metric", "bad_anchors"]
    return beside({m: column(rows, by, method=m) for m in rows["method"].unique()})


@table
def both_directions() -> pd.DataFrame:
    sources = {
        "both ways": reproduced("both_directions"),
        "as published": reproduced("carroll_rates"),
    }
    return beside(
        {
            f"{kind}, {source}": column(
                rows, ["groups", "bad_anchors"], method="Wald", metric=1.702, outcome=outcome
            )
            for kind, outcome in (("Type I", "type_1_error_contrast"), ("power", "power_contrast"))
            for source, rows in sources.items()
        }
    )


@table
def selected_anchors() -> pd.DataFrame:
    ours, by = reproduced("selected_anchors"), ["groups", "bad_anchors"]
    sources = {
        "defaults": (ours, "Wald, defaults"),
        "3PL named": (ours, "Wald"),
        "her anchors": (reproduced("carroll_rates"), "Wald"),
    }
    return beside(
        {
            f"{kind}, {name}": column(rows, by, method=method, metric=1.702, outcome=outcome)
            for kind, outcome in (("Type I", "type_1_error"), ("power", "power"))
            for name, (rows, method) in sources.items()
        }
    )


@table
def twelve_groups() -> pd.DataFrame:
    rows = reproduced("twelve_groups")
    names = {
        "type_1_error_contrast": "Type I, contrasts",
        "type_1_error": "Type I, omnibus",
        "power_contrast": "power, contrasts",
        "power": "power, omnibus",
    }
    return beside({name: column(rows, ["bad_anchors"], outcome=k) for k, name in names.items()})


def markdown(frame: pd.DataFrame) -> str:
    frame = frame.fillna("").reset_index()
    header = [str(name).replace("_", " ") for name in frame.columns]
    rows = [header, ["---"] * len(header), *frame.astype(str).to_numpy().tolist()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def filled(page: str) -> str:
    """The page with a fresh table after each `<!-- name -->`."""
    return re.sub(
        r"<!-- (\w+) -->\n\n?(?:\|.*\n)*\n*",
        lambda found: f"<!-- {found[1]} -->\n\n{markdown(TABLES[found[1]]())}\n",
        page,
    )


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
