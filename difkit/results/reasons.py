"""Why an item has no test, or an unusual one. Code keeps the reason; a table shows its sentence."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from difkit.basics.arrays import Flags, Texts


class Reason(Enum):
    """Every reason that a `note` column can give, with its sentence. Braces mark the details.

    Arguments:
        values: as for any enum, `Reason("anchor")` looks a reason up by its sentence.

    >>> note = Reason.UNSEEN.note(group="b") + Reason.TOO_FEW_CLUSTERS.note()
    >>> Reason.UNSEEN in note
    True
    >>> print(note)
    nobody in b answered it; too few clusters for so many degrees of freedom
    """

    ANCHOR = "anchor"

    # The answers leave nothing to compare.
    UNSEEN = "nobody in {group} answered it"
    SEEN_BY_ONE_GROUP = "it was not answered in two groups"
    CONSTANT = "everyone gave the same answer"
    CONSTANT_IN_GROUP = "everyone in {group} gave the same answer"
    CONSTANT_CAUSE = "all who answered it share {cause}"

    # An estimate is infinite.
    INFINITE = "it has no finite estimate in {group}"
    INFINITE_AS_ALIKE = "all answers in {group} are alike, so it has no finite estimate"
    INFINITE_STEP = "nobody in {group} answered {answer}, so a step has no estimate"
    INFINITE_EFFECT = "its effect of {cause} is not finite"
    INFINITE_DIFFICULTY = "it has no finite difficulty"
    CLASS_GIVEN_AWAY = "no finite estimate: a covariate gives the class away"

    # The fit cannot be trusted.
    NOT_CONVERGED = "the fit did not converge; try a simpler model, more anchors or larger groups"
    NOT_DEFINITE = (
        "the covariance matrix is not positive definite; try a simpler model or another se"
    )
    UNLINKED = "the anchors do not fix the scale of {group}; add anchors"
    NO_PEAK = (
        "the posterior's mode was not found; try engine='nuts', tighter priors or more anchors"
    )
    NOTHING_TO_MEASURE_BY = "the other items give nothing to measure it by in {group}"
    SAMPLER_FAILED = "the sampler failed its checks ({problems}); {remedy}"

    # The test does not exist, or another one stands in for it.
    NO_PARAMETER = "the model has no such parameter to differ"
    TOO_FEW_CLUSTERS = "too few clusters for so many degrees of freedom"
    BY_LIKELIHOOD_RATIO = "p is the likelihood-ratio test's (chi-square {statistic:.2f})"
    RARE_ANSWERS = "by the likelihood ratio, as some answers are too rare for a score test"
    BY_CROSS_PRODUCT = "by the cross-product information, as the observed one is unstable here"

    # Checks of fit.
    TOO_FEW_TOTALS = "too few total scores with enough people; it needs more items or people"
    TOO_FEW_IN_PAIR = "fewer than {people} people answered both, or one has no estimate"

    # People's scores.
    ITEMS_LEFT_OUT = "answers to items that have no estimate in this group are left out"
    INFINITE_SCORE = "the likelihood has no peak; use method='wle' or 'eap'"
    NOTHING_TO_SCORE = "no answer to an item that has an estimate"

    # Observed-score tests.
    NO_SHARED_SCORE = "no score at which the groups meet and answers vary"
    NO_FULL_SCORE = "no score has {people} people of each group whose answers vary"
    UNRELIABLE_SCORE = "the matching score has no reliability in a group"
    NOTHING_TO_EXPLAIN = "no difference in answers is left for the group to explain"
    TOO_FEW_PEOPLE = "too few people to tell"
    REGRESSION_NOT_CONVERGED = "the regression did not converge"
    INFINITE_ODDS_RATIO = "the odds ratio is 0 or infinite; the test stands"
    INFINITE_COEFFICIENT = "an estimate is infinite; the test stands"
    BY_SCORE_TEST = "score test, as the groups are too small for a likelihood ratio"
    NO_CONTRAST = "no contrast for {groups}"
    SMALL_GROUP = "the joint test leaves out {groups}, with fewer than {people} answers"
    EFFECT_AGAINST = "the effect is against {group}"
    POOLED_CATEGORIES = "rare answers were pooled"
    TOO_RARE = "too few answers of each kind to compare"
    NO_OPTIONS = "it is not in the key, so it has no options"
    SEE_CONTRASTS = "see the notes in .contrasts"

    # Many groups.
    HELD_FOR_LINK = "it misfits, but stays equal to keep the groups on one scale"
    ONLY_ESTIMATE = "no other group has a finite estimate of it"
    SAME_MODEL = "the two models are the same"
    NO_SCALING = "the correction for the sampling design is not positive; use dk.alignment"

    # The lasso.
    NOT_SELECTED = "not selected"
    PATH_ENDED = "the path ended before its best penalty"

    # Rasch trees.
    NO_SPLIT = "the tree has no split"
    STABLE = "no covariate is significant"
    UNCONFIRMED = "the likelihood ratio confirms no cut"
    TOO_FEW_TO_SPLIT = "too few people to split"
    NODE_NOT_CONVERGED = "the fit did not converge"
    NO_COVARIATE = "no covariate could be tested"
    TOO_DEEP = "{covariate} is significant, but max_depth is reached"
    NO_CUT = "{covariate} is significant, but no cut leaves {people} people on each side"
    BRANCHES_NOT_FITTED = "{error}"

    # Latent classes.
    ONE_CLASS = "one class"
    ONE_CLASS_FOUND = "{criterion} finds one class"
    FEWER_CLASSES = "{criterion} prefers {classes}, so these classes may be chance; ask for fewer"
    EMPTY_CLASS = "the last class is all but empty ({people:.0f} people); ask for fewer"
    NO_MAXIMUM = "the fit reached no proper maximum; try fewer classes or more starts"

    def note(self, **details: object) -> Note:
        """This reason as a note, with the details that its sentence needs."""
        return Note((Remark(self, tuple(details.items())),))


class Remark(NamedTuple):
    """One reason with its details."""

    reason: Reason
    details: tuple[tuple[str, object], ...]

    def __str__(self) -> str:
        return self.reason.value.format_map(dict(self.details))


@dataclass(frozen=True)
class Note:
    """All that is to be said about one test. It is false if there is nothing to say.

    `Reason.UNSEEN in note` asks for a reason, `+` joins two notes, and `str` gives the sentence.
    """

    remarks: tuple[Remark, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.remarks)

    def __contains__(self, reason: Reason) -> bool:
        return any(remark.reason is reason for remark in self.remarks)

    def __add__(self, other: Note) -> Note:
        if not (self and other):
            return self or other
        return Note(tuple(dict.fromkeys(self.remarks + other.remarks)))

    def __str__(self) -> str:
        return self.sentence

    @cached_property
    def sentence(self) -> str:
        return "; ".join(map(str, self.remarks))


type Notes = NDArray[np.object_]  # an array with a `Note` for each test

NO_NOTE = Note()
ANCHOR = Reason.ANCHOR.note()


def notes_of(shape: int | tuple[int, ...], note: Note = NO_NOTE) -> Notes:
    """An array with the same note everywhere, by default the empty one."""
    notes = np.empty(shape, dtype=object)
    notes.fill(note)
    return notes


def noted(notes: Notes) -> Flags:
    """Where is there something to say?"""
    return notes.astype(bool)


def are_anchors(notes: Notes) -> Flags:
    """Where is there no test because the item is an anchor?"""
    return np.asarray(notes == ANCHOR)


def joined(notes: Iterable[Note]) -> Note:
    """Several notes as one, which gives each remark once."""
    return sum(notes, NO_NOTE)


def item_notes(notes: Notes) -> Notes:
    """From (items, comparisons) to (items,): each item's notes, joined."""
    return np.array([joined(row) for row in notes], dtype=object)


def sentences(notes: Notes) -> Texts:
    """The notes in words, for a table."""
    return np.array([str(note) for note in notes.flat], dtype=object).reshape(notes.shape)
