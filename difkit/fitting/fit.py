"""A fitted IRT model, with its estimates by name."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from difkit import charts
from difkit.basics.arrays import Floats, Ints
from difkit.fitting.calibration import Calibration
from difkit.fitting.checks import Checks
from difkit.fitting.scores import ScorePrior, scores_table
from difkit.fitting.standard_errors import covariance_of, default_estimator
from difkit.fitting.trouble import Trouble, find_trouble
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.loadings import loadings_and_thresholds
from difkit.irt.scores import ScoreMethod
from difkit.irt.solver.covariance import Covariance
from difkit.irt.solver.newton import Estimate
from difkit.responses import Responses
from difkit.results import Chart, Display, Displayed, Parameters
from difkit.results.reasons import sentences


@dataclass(frozen=True, eq=False, repr=False)
class IRTFit(Checks, Displayed):
    """A fitted model: see `.items`, `.groups`, `.loglik`, `.converged`, `.scores()`, `.plot()`.

    Check it with `.item_fit()`, `.model_fit()`, `.local_dependence()` and `.information()`.
    """

    calibration: Calibration
    estimate: Estimate
    anchor_positions: Ints
    se: str = "observed"
    seed: int = 0
    # (groups, 2): what selecting the anchors adds to the variance of each mean and log SD.
    selection_variances: Floats | None = None

    @property
    def model(self) -> str:
        return self.calibration.model_name

    @property
    def anchors(self) -> tuple[str, ...]:
        return tuple(self.data.items[j] for j in self.anchor_positions)

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def loglik(self) -> float:
        """The marginal log-likelihood, without any prior. NaN if the fit did not converge."""
        return self.estimate.loglik if self.converged else np.nan

    @property
    def n_parameters(self) -> int:
        return self.estimate.model.n_free

    @cached_property
    def covariance(self) -> Covariance | None:
        """None if the information matrix is not positive definite."""
        return covariance_of(self.calibration, self.estimate, self.se, self.seed)

    @cached_property
    def item_covariances(self) -> list[Floats]:
        """For each family of items, (items, groups, parameters, groups, parameters)."""
        layout, rows = self.calibration.layout, np.arange(len(self.data.groups))[:, None]
        found = []
        for family in layout.blocks:
            entries = family.positions[:, None] + rows * layout.n_parameters
            shape = entries.shape + entries.shape[1:]
            if self.covariance is None:
                found.append(np.full(shape, np.nan))
            else:
                found.append(
                    self.covariance.blocks(entries.reshape(len(entries), -1)).reshape(shape)
                )
        return found

    @cached_property
    def variances(self) -> Floats:
        """Shaped like the table of parameters."""
        by_family = [np.einsum("jgpgp->gjp", block) for block in self.item_covariances]
        return np.concatenate([v.reshape(len(v), -1) for v in by_family], axis=1)

    @cached_property
    def trouble(self) -> Trouble:
        return find_trouble(self.calibration, self.estimate, self.variances)

    @cached_property
    def values(self) -> Floats:
        """The table of parameters, NaN where there is no estimate."""
        return np.where(self.trouble.unknown, np.nan, self.estimate.table)

    @cached_property
    def parameters(self) -> Parameters:
        slope = self.values[:, self.calibration.layout.slopes]
        difficulty = (
            -self.calibration.layout.by_step(self.values)
            / np.where(slope, slope, np.nan)[..., None]
        )
        return Parameters(slope, difficulty, self.values[:, MEAN], np.exp(self.values[:, LOG_SD]))

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item and group: logit P = slope * theta + intercept, with no 1.702.

        difficulty = -intercept / slope. Ordered items have one of each for every step.
        """
        layout, se = self.calibration.layout, self._standard_errors()
        columns: dict[str, Floats] = {
            "slope": self.values[:, layout.slopes],
            "slope_se": se[:, layout.slopes],
        }
        intercepts, intercept_se = layout.by_step(self.values), layout.by_step(se)
        for k in range(intercepts.shape[2]):
            step = f"_{k + 1}" if intercepts.shape[2] > 1 else ""
            columns[f"intercept{step}"] = intercepts[..., k]
            columns[f"intercept{step}_se"] = intercept_se[..., k]
            columns[f"difficulty{step}"] = self.parameters.difficulty[..., k]
        if len(layout.guessing):
            c, c_se = np.full((2, *columns["slope"].shape), np.nan)
            with_guessing = layout.item[layout.guessing]
            c[:, with_guessing] = expit(self.values[:, layout.guessing])
            c_se[:, with_guessing] = se[:, layout.guessing]
            columns.update(guessing=c, guessing_se=c_se * c * (1 - c))
        index = pd.MultiIndex.from_product(
            [self.data.items, self.data.groups], names=["item", "group"]
        )
        table = pd.DataFrame(
            {name: value.T.ravel() for name, value in columns.items()}, index=index
        )
        table.insert(0, "model", np.repeat(layout.models, len(self.data.groups)))
        return table.assign(note=sentences(self.trouble.reasons.T.ravel()))

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """The same model as factor analysis shows it, a row per item and group.

        With the group's mean m and SD s, and total = sqrt((slope x s)^2 + 1.702^2):
        loading = slope x s / total, and threshold = -(intercept + slope x m) / total. Both are
        standardised within the group, so even an equal item's differ between groups. They leave
        out any guessing. A partial credit item gets those of the nearest graded item.
        """
        loadings, thresholds = loadings_and_thresholds(self.calibration.layout, self.values)
        columns = {"loading": loadings}
        for k, threshold in enumerate(thresholds.transpose(2, 0, 1), start=1):
            columns[f"threshold_{k}" if thresholds.shape[2] > 1 else "threshold"] = threshold
        by_row = {name: value.T.ravel() for name, value in columns.items()}
        return pd.DataFrame(by_row, index=self.items.index).assign(note=self.items["note"])

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its size, and the mean and SD of its trait."""
        se, sd = self._standard_errors(), self.parameters.sd
        columns = {"n": self.data.group_sizes, "mean": self.parameters.mean, "sd": sd}
        columns.update(mean_se=se[:, MEAN], sd_se=se[:, LOG_SD] * sd)
        return pd.DataFrame(columns, index=pd.Index(self.data.groups, name="group"))

    def scores(
        self,
        data: Responses | None = None,
        method: ScoreMethod = "eap",
        prior: ScorePrior = "common",
    ) -> pd.DataFrame:
        """Each person's score on the trait, from the items' curves in their own group.

        With L the likelihood of the answers and I their information, "eap" is the mean of
        L x prior and "map" its peak. "ml" is the peak of L, and "wle" that of L x sqrt(I).

        Arguments:
            data: new people, from `dk.read`, with some or all of the fitted items. By default
                the people who were fitted.
            method: "eap", "map", "ml" or "wle". An "ml" score is infinite if all answers are at
                one end of the scale.
            prior: for "eap" and "map". "common" is one normal distribution for everyone, with the
                mean and SD of all fitted people, so that the same answers to the same items earn
                the same score. "group" is each group's own.

        Returns:
            A row per person: group, theta, se and note.

        References:
            Bock, R. D., and Mislevy, R. J. (1982). Adaptive EAP estimation of ability in a
                microcomputer environment. Applied Psychological Measurement, 6, 431-444.
            Warm, T. A. (1989). Weighted likelihood estimation of ability in item response theory.
                Psychometrika, 54, 427-450.

        >>> import difkit as dk
        >>> design = dk.designs.harpole(sizes=(750, 250))
        >>> fit = dk.fit_irt(design.sample(seed=1), "2pl", design.anchors)
        >>> fit.scores(design.sample(seed=2), method="wle").shape
        (1000, 4)
        """
        return scores_table(self, data, method, prior)

    def curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """The expected answer (0 for the lowest category) by item, group and theta."""
        chosen = self.data.positions(self.data.items if items is None else items)
        theta, table = np.linspace(-4, 4, 41), self.estimate.table
        expected = self.calibration.layout.expected_scores(table, np.tile(theta, (len(table), 1)))
        expected[self.trouble.no_curve] = np.nan
        levels = [self.data.groups, [self.data.items[j] for j in chosen], theta.round(1).tolist()]
        index = pd.MultiIndex.from_product(levels, names=["group", "item", "theta"])
        return pd.DataFrame({"expected": expected[:, chosen].ravel()}, index=index).reset_index()

    def plot(self, items: Iterable[str] | None = None) -> Chart:
        """Chart each group's curves of these items."""
        return charts.item_curves(self.curves(items))

    def _standard_errors(self) -> Floats:
        estimated = self.estimate.model.is_free & ~self.trouble.unknown
        variances = self.variances.copy()
        if self.selection_variances is not None:
            variances[:, MEAN:] += self.selection_variances
        return np.sqrt(np.where(estimated, variances, np.nan))

    def describe(self) -> list[str]:
        state = f"log-likelihood {self.loglik:.2f}" if self.converged else "DID NOT CONVERGE"
        lines = [f"{self.model} model, {self.n_parameters} parameters, {state}."]
        if len(self.data.groups) > 1:
            shared = "all" if len(self.anchors) == len(self.data.items) else ", ".join(self.anchors)
            lines.append(f"Reference group: {self.data.reference}. Anchors: {shared or 'none'}.")
        return [*lines, *self.calibration.notes]

    def _display(self) -> Display:
        return Display(self.describe(), [self.groups.round(3), self.items.round(3)], text_rows=60)


def two_stage_fit(calibration: Calibration, all_equal: Estimate | None = None) -> IRTFit:
    """Every item free, on the scale of the model in which all items are equal."""
    everything = calibration.all_items
    calibration.require_link(everything)
    first = all_equal or calibration.fit(calibration.equal(everything))
    second = calibration.fit(calibration.equal([]), first, traits=first.table[:, MEAN:])
    unbounded = second.unbounded.copy()
    unbounded[:, MEAN:] = first.unbounded[:, MEAN:]
    second = replace(second, converged=first.converged and second.converged, unbounded=unbounded)
    return IRTFit(calibration, second, everything[:0], default_estimator(calibration))
