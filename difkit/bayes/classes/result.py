"""The result of `dk.item_mixture`: the common result, plus probabilities and their explanation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from difkit import charts
from difkit.basics.arrays import Flags, Floats
from difkit.bayes.classes.model import ItemClasses
from difkit.bayes.decisions import shortest_interval
from difkit.bayes.sampling import Diagnostics, Draws
from difkit.fitting.effects import EXPECTED_SCORE, FINE
from difkit.irt.effects import score_gaps
from difkit.irt.layout import LOG_SD, MEAN
from difkit.results import Chart, DIFResult, Findings, Parameters, Tests, largest
from difkit.results.reasons import ANCHOR, Notes, Reason, item_notes, noted, notes_of

if TYPE_CHECKING:
    import xarray as xr

KINDS = {"uniform": "difficulty", "nonuniform": "log slope"}  # each test, and the gap that it is of
MEANING_OF_P = (
    "p is the posterior probability that the item is clean, and the statistic that it has DIF. "
    "The model estimates the share of items with DIF, so p needs no adjustment."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ItemMixtureResult(DIFResult):
    """A `DIFResult` with `.probabilities`, `.explanation`, `.groups` and `.posterior`.

    >>> import difkit as dk
    >>> data = dk.designs.harpole().sample(seed=1)
    >>> result = dk.item_mixture(data, model="rasch", draws=50, retries=0)
    >>> result.explanation.index.unique("term").tolist()
    ['share', 'intercept', 'tau']
    """

    program: ItemClasses
    draws: Draws
    terms: tuple[str, ...]

    @property
    def diagnostics(self) -> Diagnostics:
        """R-hat, effective sample sizes and divergences. If they fail, no item is tested."""
        return self.draws.diagnostics

    @property
    def probabilities(self) -> pd.Series:
        """Each item's posterior probability of DIF: of any kind, in any focal group."""
        return self.table["statistic"].rename("probability")

    @cached_property
    def parameters(self) -> Parameters:
        """At the posterior means of the program's parameters."""
        layout, table = self.program.layout, _mean_table(self.program, self.draws)
        slope = np.where(self.program.calibration.answered, table[:, layout.slopes], np.nan)
        difficulty = -table[:, layout.intercepts] / slope
        return Parameters(slope, difficulty[..., None], table[:, MEAN], np.exp(table[:, LOG_SD]))

    @cached_property
    def explanation(self) -> pd.DataFrame:
        """The DIF class, for each focal group and kind of gap, with 95% HPD intervals.

        `share` is its share of the items. Its gaps, focal minus reference, are the `intercept`
        plus the properties' effects, and scatter about that with the SD `tau`.
        """
        values = self.draws.values
        share, tau = expit(values["logit_share"]), np.exp(values["log_tau"])
        levels = {**self._labels("group", "gap"), "term": ["share", *self.terms, "tau"]}
        together = np.concatenate([share[..., None], values["gamma"], tau[..., None]], axis=-1)
        return self._summary(together, levels)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each focal group's latent mean and SD, with 95% HPD intervals."""
        values = self.draws.values
        together = np.stack([values["mu"], np.exp(values["log_sigma"])], axis=-1)
        return self._summary(together, {**self._labels("group"), "parameter": ["mean", "sd"]})

    @cached_property
    def posterior(self) -> xr.DataTree:
        """The draws about groups and gaps, for ArviZ."""
        both = ["group", "kind"]
        dims = {"mu": ["group"], "log_sigma": ["group"], "log_tau": both, "logit_share": both}
        dims |= {"gap": [*both, "item"], "dif": [*both, "item"], "gamma": [*both, "term"]}
        studied = [self.items[j] for j in self.program.studied]
        labels = self._labels("group", "kind") | {"item": studied, "term": list(self.terms)}
        return self.draws.datatree(dims, labels)

    def plot(self) -> Chart:
        """Chart each item's probability of DIF beside its effect."""
        return charts.dif_probabilities(
            self.table, 1 - self.alpha, self.method, self.effect_name, self.anchors
        )

    def describe(self) -> list[str]:
        n_tested = np.count_nonzero(~np.isnan(self.omnibus.p))
        flagged = f": {', '.join(self.flagged)}" if self.flagged else ""
        first = f"{len(self.flagged)} of {n_tested} items have DIF with a probability above"
        return [f"{first} {1 - self.alpha:g}{flagged}.", *super().describe()[1:]]

    def _labels(self, group: str, kind: str = "") -> dict[str, list[str]]:
        kinds = {kind: list(KINDS.values())[: self.program.n_kinds]} if kind else {}
        return {group: list(self.comparisons), **kinds}

    def _summary(self, values: Floats, levels: dict[str, list[str]]) -> pd.DataFrame:
        index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
        pooled = values.reshape(-1, len(index))
        low, high = shortest_interval(pooled, 0.05)
        table = pd.DataFrame({"mean": pooled.mean(axis=0), "low": low, "high": high}, index)
        return table if self.diagnostics.passed else table * np.nan


def _mean_table(program: ItemClasses, draws: Draws) -> Floats:
    means = {
        name: draws.values[name].mean(axis=(0, 1)) if start.size else start
        for name, start in program.start.items()
    }
    return program.table(means) * (1 if draws.diagnostics.passed else np.nan)


def _reasons(program: ItemClasses, draws: Draws) -> Notes:
    """(items, focal groups): why there is no test."""
    data, unseen = program.calibration.data, program.calibration.answered == 0
    reasons = notes_of((len(data.items), len(data.focal_groups)))
    for item, focal in zip(*np.nonzero((unseen[1:] | unseen[0]).T), strict=True):
        group = data.reference if unseen[0, item] else data.focal_groups[focal]
        reasons[item, focal] = Reason.UNSEEN.note(group=group)
    if failure := draws.diagnostics.failure("try more draws, or name anchors"):
        reasons.fill(failure)
    reasons[np.setdiff1d(np.arange(len(data.items)), program.studied)] = ANCHOR
    return reasons


def item_mixture_result(
    method: str,
    program: ItemClasses,
    draws: Draws,
    terms: tuple[str, ...],
    notes: tuple[str, ...],
    alpha: float,
) -> ItemMixtureResult:
    """Average the probabilities of the classes over the draws."""
    data, reasons = program.calibration.data, _reasons(program, draws)
    tested = ~noted(reasons)

    def by_item(name: str) -> Floats:
        """(draws, kinds, items, focal groups), with zero where there is no test."""
        pooled = np.concatenate(draws.values[name]).transpose(0, 2, 3, 1)
        full = np.zeros((*pooled.shape[:2], *reasons.shape))
        full[:, :, program.studied] = pooled
        return full * tested

    def tests(clean: Floats, effect: Floats, note: Notes, usable: Flags) -> Tests:
        p = np.where(usable, clean.mean(axis=0), np.nan)
        return Tests(1 - p, p * np.nan, p, effect, note)

    # Given the gaps of one draw, the classes are independent: so the chances multiply.
    clean, gaps = 1 - by_item("dif"), np.where(tested, by_item("gap").mean(axis=0), np.nan)
    against_reference = np.eye(len(data.groups))[1:] - np.eye(len(data.groups))[0]
    curves, weights = score_gaps(
        program.layout, _mean_table(program, draws), against_reference, FINE
    )
    effect = np.where(tested, (curves @ weights).T, np.nan)
    by_comparison = {"total": tests(clean.prod(axis=1), effect, reasons, tested)}
    sizes = {"signed_difference": effect}
    for k, (kind, of) in enumerate(list(KINDS.items())[: program.n_kinds]):
        by_comparison[kind] = tests(clean[:, k], gaps[k], reasons, tested)
        sizes[f"{of} gap".replace(" ", "_")] = gaps[k]
    overall = clean.prod(axis=(1, 3))
    omnibus = tests(overall, largest(effect), item_notes(reasons), tested.any(axis=1))
    return ItemMixtureResult.of(
        method,
        data,
        Findings(data.focal_groups, omnibus, by_comparison),
        EXPECTED_SCORE,
        effect_sizes=lambda: sizes,
        notes=(*notes, MEANING_OF_P),
        adjust="none",
        alpha=alpha,
        program=program,
        draws=draws,
        terms=terms,
    )
