"""Responses made ready for the engine, so that a method need only state its constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.requirements import (
    refuse_repeated_items,
    refuse_unlinked,
    require_options,
    require_three_varied_items,
)
from difkit.irt.constraints import FIXED, equal_items, group_labels
from difkit.irt.families import FAMILIES, ModelName
from difkit.irt.layout import GUESSING, INTERCEPT, LOG_SD, MEAN, SLOPE, Layout, layout_of
from difkit.irt.linking import rescale
from difkit.irt.priors import VAGUE_PRIORS, NormalPrior, normal_prior
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise
from difkit.irt.solver.sample import Sample
from difkit.irt.solver.start import linked_start, pooled_start
from difkit.irt.solver.tailored_start import dependable_start
from difkit.responses import Responses

# Names that come from a file or a form are plain strings, and are checked when they are used.
type ModelChoice = ModelName | str | Mapping[str, ModelName | str] | None
type Priors = Mapping[str, tuple[float, float]] | None

ROLES = {"slope": SLOPE, "intercept": INTERCEPT, "guessing": GUESSING}
GUESSING_SD = 0.5  # of the prior on logit guessing, by convention
TAILORED = (
    "The items were matched to the people, and some went to too few to show their slope. Slopes "
    "therefore have a normal prior with mean {:.2f} and SD {:.2f}."
)


@dataclass(frozen=True, eq=False)
class Calibration:
    """One data set under one choice of item models and priors. `Calibration.of` makes one.

    It never changes. A step that learns something, or changes the prior, returns a new one.
    """

    data: Responses
    sample: Sample  # the data as the engine sees them
    options: int  # answer options of a multiple-choice item
    priors: Priors  # as they were asked for
    prior: NormalPrior | None  # the one that fits use
    classical: Floats  # starting values from classical item statistics
    separate: Estimate | None = None  # each group on its own scale; see `with_separate_fits`
    shares_guessing: bool = False  # is an item's guessing equal in all groups, even if it is free?
    anchors_selected: bool = False  # from these same data, and not named beforehand
    notes: tuple[str, ...] = ()  # choices that were made for the user, and why

    @classmethod
    def of(
        cls,
        data: Responses,
        models: tuple[str, ...],
        options: int = 4,
        priors: Priors = None,
        *,
        shares_guessing: bool = False,
    ) -> Self:
        """Make the data ready to be fitted with these `models`, one for each item."""
        require_options(options)
        layout = layout_of(models, tuple(data.n_categories.tolist()))
        # With a mean weight of one, a prior counts for as much as it would without weights.
        weights = None if data.weights is None else data.weights / data.weights.mean()
        sample = Sample(layout, data.answers, data.membership, weights)
        require_three_varied_items(sample)
        refuse_repeated_items(data, sample)
        guessing, _ = _priors_by_role(layout, options, priors).get(GUESSING, (0.0, 0.0))
        start, slope_prior = dependable_start(sample, guessing)
        notes: tuple[str, ...] = ()
        if slope_prior and "slope" not in (priors or {}):
            priors, notes = (
                {"slope": slope_prior, **(priors or {})},
                (TAILORED.format(*slope_prior),),
            )
        by_role = _priors_by_role(layout, options, priors)
        prior = normal_prior(layout, sample.n_groups, by_role) if by_role else None
        return cls(
            data,
            sample,
            options,
            priors,
            prior,
            start,
            shares_guessing=shares_guessing,
            notes=notes,
        )

    def with_note(self, *notes: str) -> Self:
        """This calibration, with more sentences for the result to show."""
        return replace(self, notes=(*self.notes, *notes))

    def steadied(self) -> Self:
        """This calibration, with vague priors where it has none, so that estimates stay finite."""
        by_role = VAGUE_PRIORS | _priors_by_role(self.layout, self.options, self.priors)
        prior = normal_prior(self.layout, self.sample.n_groups, by_role)
        return replace(self, prior=prior, separate=None)

    def regrouped(self, data: Responses) -> Self:
        """This calibration for the same answers, with the groups in the order of `data`."""
        if data.groups == self.data.groups:
            return replace(self, data=data)
        order = [self.data.groups.index(group) for group in data.groups]
        weights = self.sample.person_weights
        sample = Sample(self.layout, data.answers, data.membership, weights)
        return replace(
            self, data=data, sample=sample, classical=self.classical[order], separate=None
        )

    def with_separate_fits(self) -> Self:
        """This calibration, with `separate` filled in. Later fits start from there."""
        return self if self.separate else replace(self, separate=self.fit_separately())

    def fit_separately(self) -> Estimate:
        """Every group fitted on its own scale. This assumes nothing about DIF."""
        return self.separate or self.fit(self.equal([]))

    @property
    def layout(self) -> Layout:
        return self.sample.layout

    @property
    def all_items(self) -> Ints:
        return np.arange(self.layout.n_items)

    @property
    def models(self) -> tuple[str, ...]:
        return self.layout.models

    @property
    def model_name(self) -> str:
        return " and ".join(f.title for name, f in FAMILIES.items() if name in self.models)

    @property
    def guessing(self) -> float:
        """The logit of the chance that a blind guess is right."""
        return chance_logit(self.options)

    @property
    def answered(self) -> Floats:
        """(groups, items): the weighted number of answers."""
        return self.sample.answered

    @property
    def varies(self) -> Flags:
        """(groups, items): did the group give more than one kind of answer?"""
        return self.sample.varies

    def equal(self, items: Ints | list[int]) -> Flags:
        """The constraint that these items are the same in all groups."""
        return equal_items(self.layout, np.asarray(items, dtype=int))

    def labels(self, equal: Flags) -> Ints:
        if self.shares_guessing:
            equal = equal | (self.layout.role == GUESSING)
        return group_labels(self.layout, len(self.data.groups), equal)

    def fit(
        self,
        equal: Flags,
        near: Estimate | None = None,
        *,
        traits: Floats | None = None,
        covariance: bool = True,
        nested: bool = False,
    ) -> Estimate:
        """Fit the model in which the `equal` parameters are the reference group's.

        `near` is a similar fit to start from. `traits` fixes each group's mean and log SD.
        `nested` keeps the very prior of `near`, so that the two maxima can be compared.
        """
        model = self.model(equal, near, traits)
        if nested and near:
            model.prior = near.model.prior
        known = None
        if near and near.point.likelihood.kind == "observed":
            known = near.point if np.abs(model.values - near.table).max() < 1e-12 else None
        return maximise(model, known, covariance=covariance)

    def model(self, equal: Flags, near: Estimate | None, traits: Floats | None = None) -> Model:
        """The constraints of `fit`, with starting values."""
        labels = self.labels(equal)
        source = near or self.separate
        start = self.finite_table(source) if source else self.classical
        if traits is not None:
            labels[:, MEAN:] = FIXED
            start = rescale(self.layout, start, traits[:, MEAN], traits[:, LOG_SD])
            start[:, self.layout.unit_slopes] = 1
        elif near is None:
            start = linked_start(self.layout, start, labels, self.answered)
        start = pooled_start(self.layout, start, labels, self.answered)
        return group_model(
            self.sample, labels, start, self.prior and self.prior.once_for_each(labels)
        )

    def finite_table(self, estimate: Estimate) -> Floats:
        """An estimate's table, with fresh starting values for the items that have no estimate."""
        if not estimate.unbounded.any():
            return estimate.table
        table, item = estimate.table, self.layout.item
        lost = estimate.unbounded @ (item[:, None] == item)
        lost |= lost[:, MEAN, None]
        trait = np.where(lost[:, MEAN:], 0, table[:, MEAN:])
        fresh = rescale(self.layout, self.classical, trait[:, MEAN], trait[:, LOG_SD])
        fresh[:, self.layout.unit_slopes] = 1
        return np.where(lost, fresh, table)

    def unlinked(self, anchors: Ints) -> Ints:
        """The groups that no chain of these anchors ties to the reference group."""
        usable = self.varies[:, anchors].astype(int)
        if usable[0] @ usable.min(axis=0):
            return np.array([], dtype=int)
        component = connected_components(usable @ usable.T)[1]
        return np.flatnonzero(component != component[0])

    def require_link(self, anchors: Ints) -> None:
        refuse_unlinked(self.data, self.unlinked(anchors))


def chance_logit(options: int) -> float:
    """The logit of 1 / options."""
    return -float(np.log(options - 1))


def _priors_by_role(layout: Layout, options: int, priors: Priors) -> dict[int, tuple[float, float]]:
    """The priors that the user named. Guessing always has one, or it could hardly be estimated."""
    by_role = {GUESSING: (chance_logit(options), GUESSING_SD)} if len(layout.guessing) else {}
    for name, prior in (priors or {}).items():
        if name not in ROLES or np.shape(prior) != (2,) or not prior[1] > 0:
            raise ValueError(
                f"priors={{{name!r}: {prior!r}}} is no prior. For 'slope', 'intercept' or "
                "'guessing' (its logit), give a normal prior's (mean, positive SD)."
            )
        by_role[ROLES[name]] = prior
    return by_role


def item_models(data: Responses, model: ModelChoice) -> tuple[str, ...]:
    """Each item's model, from one name for all or a name for some.

    Ordered items are graded unless a model for them is named, and binary items are 2PL.
    """
    is_ordered = dict(zip(data.items, (data.n_categories > 2).tolist(), strict=True))
    if isinstance(model, Mapping):
        data.positions(model, "key of model=")
        named = {item: _model_name(name) for item, name in model.items()}
    elif FAMILIES[name := _model_name(model or "2pl")].ordered or all(is_ordered.values()):
        named = dict.fromkeys(data.items, name)
    else:
        named = {item: name for item in data.items if not is_ordered[item]}

    models = []
    for item, codes in zip(data.items, data.codes, strict=True):
        name = named.get(item, "2pl")
        if is_ordered[item] and name == "2pl":  # the graded model is a 2PL for each step
            name = "graded"
        if is_ordered[item] and not FAMILIES[name].ordered:
            raise ValueError(
                f"Item {item!r} has {len(codes)} categories, and the {FAMILIES[name].title} model "
                "is for binary items. Use 'graded', 'gpcm' or 'pcm', or recode it."
            )
        models.append(name)
    return tuple(models)


def _model_name(given: object) -> str:
    name = str(given).lower()
    check_choice("model", name, FAMILIES)
    return name
