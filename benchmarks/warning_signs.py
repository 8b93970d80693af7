"""How often the data check raises its signs: python benchmarks/warning_signs.py [replications]

In the first scenarios nothing is wrong, so the rates are false alarms. In the rest they are power.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import difkit as dk


def sample(
    rng: np.random.Generator,
    people: int = 1000,
    items: int = 20,
    slopes: tuple[float, float] = (0.8, 2.0),
    guessing: float = 0.0,
    steps: int = 1,
    shift: float = 0.0,
    booklets: bool = False,
    weighted: bool = False,
    correlation: float = 1.0,
    reverse: int = 0,
    miskey: bool = False,
    routing: str | None = None,
) -> dk.Responses:
    """Two equal groups 0.8 SD apart. Odd and even items measure traits of this `correlation`."""
    group = np.arange(people) % 2
    common, own = rng.normal(size=(people, 1)), rng.normal(size=(people, 2))
    traits = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own - 0.8 * group[:, None]
    difficulty = rng.uniform(-2, 1.5, items) + shift
    distance = traits[:, np.arange(items) % 2] - difficulty
    slope, draw = rng.uniform(*slopes, items), rng.random((people, items))
    scores = np.zeros((people, items))
    for step in range(steps):
        scores += draw < guessing + (1 - guessing) * expit(slope * (distance - 0.7 * step))
    scores[:, :reverse] = steps - scores[:, :reverse]
    if miskey:  # the key names one of three distractors
        scores[:, 0] = (scores[:, 0] == 0) & (rng.random(people) < 1 / 3)
    if booklets:  # each person gets 2 of 7 blocks, so most pairs of items are never seen together
        offset = (np.arange(items) * 7 // items - rng.integers(7, size=(people, 1))) % 7
        scores[offset > 1] = np.nan
    if routing:
        route = {"stages": in_stages, "items": item_by_item}[routing]
        scores[~route(rng, scores / steps, difficulty)] = np.nan
    frame = pd.DataFrame(scores).add_prefix("q")
    frame = frame.assign(group=group, weight=rng.lognormal(0, 0.8 * weighted, people))
    return dk.read(frame, "group", items="q*", weights="weight", scale=range(steps + 1))


def in_stages(rng: np.random.Generator, scores: np.ndarray, difficulty: np.ndarray) -> np.ndarray:
    """Who gets what: all get the first quarter, then the easy, middle or hard third of the rest."""
    first = scores.shape[1] // 4
    total = scores[:, :first].sum(axis=1)
    module = np.digitize(total, np.quantile(total, [1 / 3, 2 / 3]) - 0.01)
    rank = difficulty[first:].argsort().argsort()
    given = np.ones(scores.shape, dtype=bool)
    given[:, first:] = rank * 3 // len(rank) == module[:, None]
    return given


def item_by_item(
    rng: np.random.Generator, scores: np.ndarray, difficulty: np.ndarray
) -> np.ndarray:
    """Who gets what: a quarter of the pool, each item near the person's running (Elo) rating."""
    everyone = np.arange(len(scores))
    rating, given = np.full(len(scores), -0.4), np.zeros(scores.shape, dtype=bool)
    for turn in range(scores.shape[1] // 4):
        distance = abs(rating[:, None] - difficulty) + 0.6 * rng.random(scores.shape)
        item = np.where(given, np.inf, distance).argmin(axis=1)
        given[everyone, item] = True
        surprise = scores[everyone, item] - expit(1.4 * (rating - difficulty[item]))
        rating += surprise * 3 / (turn + 2.5)
    return given


STAGES = {"people": 2000, "items": 40, "routing": "stages"}
ADAPTIVE = {"people": 2000, "items": 60, "routing": "items"}
BOOKLETS = {"people": 3000, "items": 56, "booklets": True}
SCENARIOS: dict[str, dict[str, Any]] = {
    "2PL, 1,000 x 20": {},
    "2PL, 100 x 20": {"people": 100},
    "2PL, 300 x 8": {"people": 300, "items": 8},
    "steep 2PL, 10,000 x 30": {"people": 10_000, "items": 30, "slopes": (2, 4)},
    "3PL, 300 x 40": {"people": 300, "items": 40, "guessing": 0.25},
    "3PL, 5,000 x 40": {"people": 5000, "items": 40, "guessing": 0.25},
    "skewed graded, 300 x 20": {"people": 300, "steps": 4, "shift": 1.5, "slopes": (1.5, 3.5)},
    "weights, 500 x 20": {"people": 500, "weighted": True},
    "booklets and weights, 3,000 x 56": {**BOOKLETS, "weighted": True},
    "multistage, 2,000 x 40": STAGES,
    "multistage, 300 x 40": {**STAGES, "people": 300},
    "multistage 3PL with weights, 20,000": {
        **STAGES,
        "people": 20_000,
        "guessing": 0.25,
        "weighted": True,
    },
    "multistage graded, 2,000 x 40": {**STAGES, "steps": 3},
    "adaptive, 2,000 x 60": ADAPTIVE,
    "adaptive, 300 x 60": {**ADAPTIVE, "people": 300},
    "adaptive 3PL, 10,000 x 60": {**ADAPTIVE, "people": 10_000, "guessing": 0.25},
    "one item reversed, 300 x 20": {"people": 300, "reverse": 1},
    "eight items reversed, 300 x 20": {"people": 300, "steps": 4, "reverse": 8},
    "one item miskeyed, 1,000 x 20": {"guessing": 0.25, "miskey": True},
    "two traits, r = .5, 1,000 x 20": {"correlation": 0.5},
    "two traits, r = .7, 1,000 x 20": {"correlation": 0.7},
    "two traits, r = .5, booklets": {**BOOKLETS, "correlation": 0.5},
    "one item reversed, multistage": {**STAGES, "reverse": 1},
    "one item reversed, adaptive": {**ADAPTIVE, "reverse": 1},
    "one item miskeyed, multistage": {**STAGES, "guessing": 0.25, "miskey": True},
    "one item miskeyed, adaptive": {**ADAPTIVE, "guessing": 0.25, "miskey": True},
    "two traits, r = .5, multistage": {**STAGES, "correlation": 0.5},
    "two traits, r = .5, adaptive": {**ADAPTIVE, "correlation": 0.5},
}


def rates(replications: int, **scenario: Any) -> dict[str, float]:
    rng = np.random.default_rng(1)
    raised = [set(sample(rng, **scenario).check.signs["sign"]) for _ in range(replications)]
    kinds = ("reversed", "weak", "second dimension")
    return {kind: sum(kind in signs for signs in raised) / replications for kind in kinds}


def end_code_rates(replications: int, share: float, **scenario: Any) -> dict[str, float]:
    """How often `read` speaks up when this share of answers from 1 to 5 is a 0 for "no answer"."""
    rng, stops, notes = np.random.default_rng(1), 0, 0
    for _ in range(replications):
        scores = sample(rng, **{"steps": 4} | scenario).scores() + 1
        scores[rng.random(scores.shape) < share] = 0
        try:
            data = dk.read(pd.DataFrame(scores).add_prefix("q"), items="q*")
            notes += any("end of the scale" in note for note in data.notes)
        except ValueError:
            stops += 1
    return {"stops": stops / replications, "stops or notes": (stops + notes) / replications}


END_CODES: dict[str, dict[str, Any]] = {
    "1,000 x 20": {},
    "300 x 10": {"people": 300, "items": 10},
    "100 x 10": {"people": 100, "items": 10},
    "skewed, 1,000 x 20": {"shift": 1.5},
    "weak items, 300 x 10": {"people": 300, "items": 10, "slopes": (0.4, 1.0), "shift": 0.5},
    "two unrelated traits, 8 reversed, 1,000 x 20": {"correlation": 0, "reverse": 8},
}


if __name__ == "__main__":
    replications = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    table = {name: rates(replications, **scenario) for name, scenario in SCENARIOS.items()}
    print(pd.DataFrame(table).T.to_string())
    for name, scenario in END_CODES.items():
        for share in (0, 0.02):
            found = end_code_rates(replications, share, **scenario)
            print(f"{share:.0%} undeclared zeros, {name}: {found}")
