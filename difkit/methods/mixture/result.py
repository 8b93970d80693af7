"""The result of `dk.mixture`: the common result, plus the classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from difkit import charts
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.mixture import MixtureEstimate
from difkit.methods.mixture.search import Search, class_names
from difkit.results import Chart, DIFResult, Parameters
from difkit.results.reasons import NO_NOTE, Reason, notes_of, sentences


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixtureResult(DIFResult):
    """The result of `dk.mixture`: all that a `DIFResult` has, and the classes.

    `.fits` compares numbers of classes, with every item free. The other tables come from the fit
    with the anchors equal; if there are no anchors, each class is on its own scale.

    Attributes:
        fits: a row for each number of classes, with its log-likelihood, AIC and BIC.
        n_classes, loglik: the number of classes that was chosen, and its log-likelihood.
        classes: each class's share, and the mean and SD of its trait.
        profiles, plot_profiles(): each item's difficulty in each class.
        membership: each person's probability of each class.
        class_effects: the regression of the class on the covariates.

    >>> import difkit as dk
    >>> from difkit.simulation.hidden_classes import hidden_classes
    >>> result = dk.mixture(hidden_classes().sample(seed=1), model="rasch", classes=2, starts=2)
    >>> result.classes["share"].round(1).tolist()
    [0.6, 0.4]
    """

    search: Search
    estimate: MixtureEstimate
    fits: pd.DataFrame  # a row per number of classes
    predictors: tuple[str, ...]

    @property
    def n_classes(self) -> int:
        """How many classes the tables describe."""
        return self.estimate.mixture.n_classes

    @property
    def loglik(self) -> float:
        """The log-likelihood with every item free, as in `.fits`."""
        return float(self.fits["loglik"][self.n_classes])

    @cached_property
    def parameters(self) -> Parameters:
        """The classes' slopes, difficulties, latent means and SDs, as arrays."""
        layout, fit = self.search.layout, self.estimate
        rows = fit.mixture.rows(np.where(np.isnan(fit.errors), np.nan, fit.table))
        slope = np.where(self.search.constant, np.nan, rows)[:, layout.slopes]
        difficulty = -rows[:, layout.intercepts] / slope
        return Parameters(slope, difficulty[..., None], rows[:, MEAN], np.exp(rows[:, LOG_SD]))

    @cached_property
    def classes(self) -> pd.DataFrame:
        """A row per class: its share of the people, and the mean and SD of its trait.

        `certainty` is the mean probability of the class among the people most likely to be in it.
        """
        membership, sizes = self.membership.to_numpy(), self.estimate.sizes
        likeliest = pd.Series(membership.max(axis=1)).groupby(membership.argmax(axis=1)).mean()
        unlinked = self.n_classes > 1 and not self.anchors
        columns = {
            "share": sizes / sizes.sum(),
            "mean": self.parameters.mean * (np.nan if unlinked else 1),
            "sd": self.parameters.sd,
            "certainty": likeliest.reindex(range(self.n_classes)).to_numpy(),
        }
        return pd.DataFrame(columns, index=self._names)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Each item's difficulty in each class. The slopes are in `.parameters`."""
        index = pd.Index(self.items, name="item")
        return pd.DataFrame(self.parameters.difficulty[..., 0].T, index, self._names)

    @cached_property
    def membership(self) -> pd.DataFrame:
        """A row per person: the probability of each class, given their answers and covariates."""
        shares = self.estimate.point.membership.T[self.search.row_of_person]
        return pd.DataFrame(shares, self.search.calibration.data.index, self._names)

    @cached_property
    def class_effects(self) -> pd.DataFrame:
        """The regression of the class on the covariates: log odds against class 1, SE and p."""
        terms = ["intercept", *self.predictors]
        log_odds, se = (
            x[1:, : len(terms)].ravel() for x in (self.estimate.table, self.estimate.errors)
        )
        log_odds = np.where(np.isnan(se), np.nan, log_odds)
        trusted = not np.isnan(self.omnibus.p).all()
        notes = notes_of(len(se), NO_NOTE if trusted else self.omnibus.reasons[0])
        notes[np.isnan(se) & trusted] = Reason.CLASS_GIVEN_AWAY.note()
        columns = {
            "log_odds": log_odds,
            "se": se if trusted else np.nan,
            "p": 2 * ndtr(-np.abs(log_odds) / se) if trusted else np.nan,
            "note": sentences(notes),
        }
        index = pd.MultiIndex.from_product([self.comparisons, terms], names=["class", "term"])
        return pd.DataFrame(columns, index)

    def plot_profiles(self) -> Chart:
        """Chart each item's difficulty in each class."""
        shares = self.classes["share"]
        named = self.profiles.rename(columns=lambda name: f"{name} ({shares[name]:.0%})")
        unlinked = self.n_classes > 1 and not self.anchors
        scale = ", on each class's own scale" * unlinked
        return charts.column_dots(named, "Item profiles of the classes", f"Difficulty{scale}")

    def describe(self) -> list[str]:
        """The sentences that stand above the table."""
        if self.n_classes == 1:
            weak = "Hidden classes take large DIF and many people to show, so some may be missed."
            return ["One class, so no item is flagged.", weak, *self.notes]
        flagged, _, *others = super().describe()
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.classes["share"].items())
        return [flagged, f"Shares: {shares}. Class 1, the largest, is the reference.", *others]

    @property
    def _names(self) -> pd.Index:
        return pd.Index(class_names(self.n_classes), name="class")
