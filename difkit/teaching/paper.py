"""One student's assignment: their data, and the right and the usual wrong answers.

Marking draws a paper again, perhaps years later. So its data come from `Draws`, and its analyses
name every option, leaving nothing to NumPy's stream or to a default.
"""

import hashlib
import hmac
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.latent_result import LatentResult
from difkit.irt.known_item import KnownItem
from difkit.methods.check_anchors import check_anchors
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.simulation.design import item_names
from difkit.teaching.draws import Draws
from difkit.teaching.questions import Question

NAMES = item_names(20)
SIZES = {"paper": 1200, "screen": 800}
ALPHA = 0.05
KEPT_THE_SUSPECT = "That keeps the suspect among the anchors."
SHORTEST_SECRET = 12  # a student could guess a shorter one, and test each guess on their own data
MOST_DRAWS = 50
SECOND_EDITION = "2-"  # starts the fingerprint of a paper whose question 6 needs no final model


@dataclass(frozen=True, eq=False)
class Paper:
    answers: Ints  # (pupils, items), the paper group first
    item: str  # the one that the first two questions are about
    proposed: list[str]  # last year's anchors
    bad_anchor: str  # the one of them that has DIF
    edition: str  # SECOND_EDITION, or empty for the papers of difkit 0.1.0

    @classmethod
    def of(cls, student: str, secret: str) -> Paper:
        """The paper to hand out: the first of this student's draws that has clear answers.

        >>> len(Paper.of("s1", "a long secret sentence").data.items)
        20
        """
        return next(one for one in _papers(student, secret, SECOND_EDITION) if one._is_clear())

    @classmethod
    def handed_out(cls, student: str, secret: str, fingerprint: str) -> Paper | None:
        """The draw that this student was given, whichever release judged it to be clear."""
        edition = SECOND_EDITION if fingerprint.startswith(SECOND_EDITION) else ""
        papers = _papers(student, secret, edition)
        return next((paper for paper in papers if paper.fingerprint == fingerprint), None)

    @property
    def fingerprint(self) -> str:
        """Shows, at marking, that these are the data that the student was given."""
        return self.edition + hashlib.sha256(self.answers.tobytes()).hexdigest()[:16]

    @cached_property
    def data(self) -> Responses:
        return Responses(
            answers=self.answers,
            items=NAMES,
            codes=((0, 1),) * len(NAMES),
            membership=np.repeat([0, 1], list(SIZES.values())),
            groups=tuple(SIZES),
        )

    @cached_property
    def questions(self) -> dict[str, Question]:
        answers = self.answers[:, NAMES.index(self.item)]
        on_screen = self.data.membership == 1
        raw_gap = float(answers[on_screen].mean() - answers[~on_screen].mean())
        matched = mantel_haenszel(self.data, anchors=None, purify=False)
        delta = float(matched.table["effect"][self.item])
        careful, careless = self._careful_test, self._wald(self.proposed)
        slope_tests = careful.contrasts.xs("nonuniform", level="test").droplevel("group")
        reversed_sign = "The sign is reversed: is paper the reference group?"
        return {
            "raw_gap": Question(raw_gap, {reversed_sign: -raw_gap}, tolerance=0.005),
            "delta": Question(delta, {reversed_sign: -delta}, tolerance=0.01),
            "suspect": Question([self.bad_anchor]),
            "flagged": Question(careful.flagged, {KEPT_THE_SUSPECT: careless.flagged}),
            "tilted": Question([str(slope_tests["p"].idxmin())]),
            "impact": self._impact(careful, careless),
        }

    def _impact(self, careful: LatentResult, careless: LatentResult) -> Question:
        """Question 6: the screen group's latent mean."""
        if self.edition == SECOND_EDITION:
            right, wrong = (float(test.parameters.mean[1]) for test in (careful, careless))
            return Question(right, {KEPT_THE_SUSPECT: wrong}, tolerance=0.01)
        gaps = careful.test_effects.loc["screen"].to_dict()
        all_equal = {"That is the gap with all items equal.": gaps["gap_ignoring_dif"]}
        return Question(gaps["gap_modelling_dif"], all_equal, tolerance=0.01)

    @cached_property
    def _careful_test(self) -> LatentResult:
        return self._wald([anchor for anchor in self.proposed if anchor != self.bad_anchor])

    def _wald(self, anchors: Sequence[str]) -> LatentResult:
        return wald(self.data, anchors, "2pl", se="observed", adjust="bh", alpha=ALPHA)

    def _is_clear(self) -> bool:
        """Is there just one suspect anchor, and does each usual mistake change its answer?"""
        if check_anchors(self.data, self.proposed, "2pl").suspects != [self.bad_anchor]:
            return False
        near_the_line = (self._careful_test.table["p_adjusted"] - ALPHA).abs() < 0.002
        return not near_the_line.any() and not any(
            question.is_right(mistake)
            for question in self.questions.values()
            for mistake in question.mistakes.values()
        )


def check_secret(secret: str) -> None:
    if len(secret.strip()) < SHORTEST_SECRET:
        raise ValueError(f"The secret needs {SHORTEST_SECRET} characters or more.")


def _papers(student: str, secret: str, edition: str) -> Iterator[Paper]:
    """The same student and secret always give the same series of papers."""
    check_secret(secret)
    draws = Draws(list(hmac.digest(secret.strip().encode(), student.encode(), "sha256")))
    return (_paper(draws, edition) for _ in range(MOST_DRAWS))


def _paper(draws: Draws, edition: str) -> Paper:
    """Five items have DIF: three are harder on screen, one is easier, and one is less steep."""
    item, harder, easier, flatter, bad_anchor, *clean = draws.shuffled(NAMES)
    slopes = draws.uniform(1.2, 2, len(NAMES))
    difficulties = draws.uniform(-1.2, 0.8, len(NAMES))
    screen_mean, screen_sd = draws.uniform(-0.7, -0.3, 1), draws.uniform(0.8, 1.2, 1)
    shifts = dict(zip([item, harder, bad_anchor], draws.uniform(0.5, 0.8, 3), strict=True))
    shifts[easier] = -0.5
    screen_slopes = slopes + [-0.7 if name == flatter else 0 for name in NAMES]
    screen_difficulties = difficulties + [shifts.get(name, 0) for name in NAMES]

    seed = draws.seed()
    on_paper = Draws(seed, (1, 0)).normal(SIZES["paper"])
    on_screen = screen_mean + screen_sd * Draws(seed, (1, 1)).normal(SIZES["screen"])
    answers = [
        _answers(on_paper, slopes, difficulties, Draws(seed, (2, 0))),
        _answers(on_screen, screen_slopes, screen_difficulties, Draws(seed, (2, 1))),
    ]
    proposed = sorted([bad_anchor, *clean[:4]])
    return Paper(np.concatenate(answers), item, proposed, bad_anchor, edition)


def _answers(theta: Floats, slopes: Floats, difficulties: Floats, draws: Draws) -> Ints:
    items = map(KnownItem, slopes, difficulties, strict=True)
    chances = np.column_stack([item.expected(theta) for item in items])
    luck = draws.uniform(0, 1, chances.size).reshape(chances.shape)
    return (luck < chances).astype(np.int8)
