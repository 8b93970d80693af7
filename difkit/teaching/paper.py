"""One student's assignment: their data, and the right and the usual wrong answers."""

import hashlib
import hmac
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.fitting.latent_result import LatentResult
from difkit.simulation.design import item_names

NAMES = item_names(20)
SHORTEST_SECRET = 12  # a student could guess a shorter one, and test each guess on their own data
MOST_DRAWS = 50


@dataclass(frozen=True, eq=False)
class Paper:
    data: dk.Responses
    item: str  # the one that the first two questions are about
    proposed: list[str]  # last year's anchors
    bad_anchor: str  # the one of them that has DIF

    @classmethod
    def of(cls, student: str, secret: str) -> Paper:
        """The same student and secret always give the same paper.

        >>> len(Paper.of("s1", "a long secret sentence").data.items)
        20
        """
        if len(secret.strip()) < SHORTEST_SECRET:
            raise ValueError(f"The secret needs {SHORTEST_SECRET} characters or more.")
        key = hmac.digest(secret.strip().encode(), student.encode(), "sha256")
        rng = np.random.default_rng(list(key))
        papers = (cls._drawn(rng) for _ in range(MOST_DRAWS))
        return next(paper for paper in papers if paper._is_clear())

    @classmethod
    def _drawn(cls, rng: np.random.Generator) -> Paper:
        names = rng.permutation(NAMES).tolist()
        item, harder, easier, flatter, bad_anchor, *clean = names
        design = dk.Design(
            sizes=(1200, 800),
            groups=("paper", "screen"),
            items=dk.Items(rng.uniform(1.2, 2, len(NAMES)), rng.uniform(-1.2, 0.8, len(NAMES))),
            means=(0, rng.uniform(-0.7, -0.3)),
            sds=(1, rng.uniform(0.8, 1.2)),
        )
        design = design.with_dif(
            [item, harder, bad_anchor], difficulty=rng.uniform(0.5, 0.8, 3).tolist()
        )
        design = design.with_dif(easier, difficulty=-0.5).with_dif(flatter, slope=-0.7)
        data = design.sample(int(rng.integers(2**62)))
        return cls(data, item, sorted([bad_anchor, *clean[:4]]), bad_anchor)

    def _is_clear(self) -> bool:
        """Is there just one suspect anchor, and does each usual mistake change its answer?"""
        if dk.check_anchors(self.data, self.proposed, "2pl").suspects != [self.bad_anchor]:
            return False
        near_the_line = (self._wald.table["p_adjusted"] - 0.05).abs() < 0.002
        return not near_the_line.any() and all(
            question.check(mistake()).verdict == "Not yet"
            for question in self.questions.values()
            for mistake in question.mistakes.values()
        )

    @property
    def fingerprint(self) -> str:
        """Shows, at marking, that these are the data that the student was given."""
        return hashlib.sha256(self.data.answers.tobytes()).hexdigest()[:16]

    @cached_property
    def _wald(self) -> LatentResult:
        return dk.wald(self.data, [a for a in self.proposed if a != self.bad_anchor], "2pl")

    @cached_property
    def questions(self) -> dict[str, Exercise]:
        wald, careless = self._wald, dk.wald(self.data, self.proposed, "2pl")
        answers = self.data.answers[:, self.data.items.index(self.item)]
        on_screen = self.data.membership == 1
        raw_gap = answers[on_screen].mean() - answers[~on_screen].mean()
        delta = dk.mantel_haenszel(self.data).table["effect"][self.item]
        slope_tests = wald.contrasts.xs("nonuniform", level="test").droplevel("group")
        gap = wald.test_effects.loc["screen"]
        reversed_sign = "The sign is reversed: is paper the reference group?"
        kept_the_suspect = "That keeps the suspect among the anchors."
        return {
            "raw_gap": _question(raw_gap, {reversed_sign: -raw_gap}, 0.005),
            "delta": _question(delta, {reversed_sign: -delta}, 0.01),
            "suspect": _question(self.bad_anchor, {}),
            "flagged": _question(wald.flagged, {kept_the_suspect: careless.flagged}),
            "tilted": _question(slope_tests["p"].idxmin(), {}),
            "impact": _question(
                gap["gap_modelling_dif"],
                {"That is the gap with all items equal.": gap["gap_ignoring_dif"]},
                0.01,
            ),
        }


def _question(answer: Any, mistakes: dict[str, Any], tolerance: float = 0.0) -> Exercise:
    def known(value: Any) -> Any:
        return lambda: value

    shown = f"{answer:.3f}" if tolerance else ", ".join(np.atleast_1d(answer))
    return Exercise(
        answer=known(answer),
        why="",
        hint=f"The answer is {shown}.",
        mistakes={f"{words} The answer is {shown}.": known(v) for words, v in mistakes.items()},
        tolerance=tolerance,
    )
