"""What DIF does to individuals: their scores with and without allowing for it."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.basics.words import counted
from difkit.fitting.fit import IRTFit
from difkit.irt.chunks import chunks
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.score_draws import ScoreDraws
from difkit.irt.solver.covariance import cluster_scores
from difkit.results import Chart, Display, Displayed
from difkit.results.reasons import Reason

N_DRAWS = 500
MOST_UNITS = 2000  # more people or clusters than this are dealt at random into so many
Z_95 = 1.96


@dataclass(frozen=True, eq=False, repr=False)
class ScoreChanges(Displayed):
    """People's scores when DIF is ignored, and when it is allowed for. Intervals are 95%.

    Attributes:
        people: a row per person: group, ignoring_dif, allowing_dif and its se, and change
            (allowing minus ignoring) with change_low and change_high.
        groups: a row per group: n (scored), mean_change, and largest_change. With a cut, also how
            many people go up and down across it, and net_share, the weighted share that goes up
            less that which goes down. Columns that end in _low and _high are intervals.
        cut: the cut score, or None.
        plot(): each person's change against their score.
    """

    people: pd.DataFrame
    groups: pd.DataFrame
    cut: float | None

    def plot(self) -> Chart:
        """Chart each person's change against the score that ignores DIF."""
        return charts.score_changes(self.people, self.cut)

    def _display(self) -> Display:
        change, se = self.people["change"].abs(), self.people["se"]
        lines = [
            f"Allowing for DIF moves a score by {change.mean():.3f} on average, and by at most "
            f"{change.max():.3f}. The median standard error of a score is {se.median():.3f}."
        ]
        if self.cut is not None:
            up, down = (int(self.groups[way].sum()) for way in ("up", "down"))
            lines.append(
                f"Crossing the cut score of {self.cut:g}: {counted(up, 'person')} upwards, "
                f"{down:,} downwards."
            )
        if unscored := int(change.isna().sum()):
            lines.append(f"No score for {counted(unscored, 'person')}: see final_model.scores().")
        return Display(lines, [self.groups.round(3)], title="What DIF does to people's scores")


def score_changes(allowing: IRTFit, ignoring: IRTFit, cut: float | None, seed: int) -> ScoreChanges:
    """Compare the scores of two fits of the same data. See `LatentResult.score_changes`."""
    if cut is not None and not (isinstance(cut, Real) and np.isfinite(cut)):
        raise ValueError(f"cut={cut!r} is no score. Give a value of theta, such as 1.0.")
    data, sample = allowing.data, allowing.calibration.sample
    with_dif, without = _draws(allowing, ignoring, np.random.default_rng(seed))
    mean, sd = with_dif.trait[MEAN], np.exp(with_dif.trait[LOG_SD])
    threshold = np.inf if cut is None else (cut - mean) / sd
    no_curve = allowing.trouble.no_curve | ignoring.trouble.no_curve

    # People with the same answers are worked out once. Draw 0 is the estimate itself.
    found = np.full((4, len(sample.answers)), np.nan)
    sums = np.zeros((4, len(data.groups), 1 + N_DRAWS))
    counts = np.bincount(sample.pattern_of_person)
    for group in range(len(data.groups)):
        answered = sample.answers[sample.group == group] != MISSING
        patterns = np.flatnonzero(sample.group == group)[answered @ ~no_curve[group]]
        for rows in chunks(len(patterns), N_DRAWS):
            here = patterns[rows]
            answers = np.where(no_curve[group], MISSING, sample.answers[here])
            new, se, new_errors = with_dif.scores(group, answers)
            old, _, old_errors = without.scores(group, answers)
            found[:, here] = old, new, se, (new_errors - old_errors).std(axis=1)
            new, old = np.c_[new, new[:, None] + new_errors], np.c_[old, old[:, None] + old_errors]
            crossing = (new >= threshold).astype(float) - (old >= threshold)
            sums[0, group] += sample.weights[here] @ (new - old) * sd
            sums[1, group] += counts[here] @ (crossing > 0)
            sums[2, group] += counts[here] @ (crossing < 0)
            sums[3, group] += sample.weights[here] @ crossing

    old, new, se, change_se = sd * found[:, sample.pattern_of_person]
    columns = {
        "group": pd.Categorical.from_codes(data.membership, pd.Index(data.groups)),
        "ignoring_dif": mean + old,
        "allowing_dif": mean + new,
        "se": se,
        "change": new - old,
        "change_low": new - old - Z_95 * change_se,
        "change_high": new - old + Z_95 * change_se,
    }
    people = pd.DataFrame(columns, index=data.index)
    groups = _by_group(people, sample.person_weights, sums, has_cut=cut is not None)
    return ScoreChanges(people, groups, cut)


def _by_group(people: pd.DataFrame, weights: Floats, sums: Floats, has_cut: bool) -> pd.DataFrame:
    """The table of groups, from each draw's sums: of changes, ups, downs and net crossings."""
    group, change = people["group"].cat, people["change"].to_numpy()
    codes, scored = group.codes.to_numpy(), np.isfinite(change)
    total_weight = np.bincount(codes, weights * scored)[:, None]
    sums = np.where(total_weight > 0, sums, np.nan)
    largest = np.full(len(total_weight), np.nan)
    np.fmax.at(largest, codes, np.abs(change))

    draws = {"mean_change": sums[0] / total_weight}
    if has_cut:
        draws.update(up=sums[1], down=sums[2], net_share=sums[3] / total_weight)
    columns = {"n": np.bincount(codes, scored).astype(int), "largest_change": largest}
    for name, values in draws.items():
        low, high = np.quantile(values[:, 1:], [0.025, 0.975], axis=1, method="nearest")
        columns.update({name: values[:, 0], f"{name}_low": low, f"{name}_high": high})
    return pd.DataFrame(columns, index=pd.Index(group.categories, name="group"))


def _draws(allowing: IRTFit, ignoring: IRTFit, rng: np.random.Generator) -> list[ScoreDraws]:
    """A multiplier bootstrap: weigh people at random, and let each model take one Newton step.

    Both models see the same weights, so the errors that they share cancel in a change of score.
    """
    data, draws = allowing.data, []
    unit: Ints = np.arange(len(data.answers)) if data.cluster is None else data.cluster
    n_units = min(int(unit.max()) + 1, MOST_UNITS)
    if n_units < 2:
        raise ValueError("Everyone is in one cluster. Read the data without cluster=.")
    unit = rng.permutation(unit.max() + 1)[unit] % n_units
    multipliers = rng.normal(size=(n_units, N_DRAWS))
    multipliers = (multipliers - multipliers.mean(axis=0)) * np.sqrt(n_units / (n_units - 1))
    for fit in (allowing, ignoring):
        estimate = fit.estimate
        if not estimate.converged or estimate.inverse is None or not allowing.group_shares.any():
            raise ValueError(f"There are no scores to compare: {Reason.NOT_CONVERGED.value}.")
        steps = estimate.inverse @ (cluster_scores(estimate, unit).T @ multipliers)
        errors = np.where(estimate.model.is_free, steps.T[:, estimate.model.slots], 0)
        layout = fit.calibration.layout
        draws.append(ScoreDraws.of(layout, estimate.table, errors, allowing.group_shares))
    return draws
