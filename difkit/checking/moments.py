"""Classical item statistics from weighted sums, for answers with gaps.

Each answer is measured from its item's mean, and a gap counts as zero. So an easy booklet does not
raise a person's score on the other items, and with no gaps the statistics are the textbook ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import MISSING, Floats, Ints

CELLS_AT_ONCE = 500_000


def divide(top: Floats | float, bottom: Floats | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 1e-12, bottom, np.nan)


@dataclass(frozen=True)
class ScoredTest:
    """What the check needs to know of the data. `dk.Responses` describes the fields."""

    answers: Ints
    items: tuple[str, ...]
    codes: tuple[tuple[int, ...], ...]
    membership: Ints
    groups: tuple[str, ...]
    weights: Floats | None


@dataclass(frozen=True)
class ItemMoments:
    """Arrays of (items,). The rest score is the sum of a person's other answers."""

    n: Ints
    effective_n: Floats  # Kish's: the unweighted sample that would be as precise
    mean: Floats
    sd: Floats
    item_rest: Floats
    reliability: float


class People:
    """Some of the people, handed out in blocks so that memory stays small."""

    def __init__(self, data: ScoredTest, rows: Ints) -> None:
        self.answers, self.rows = data.answers, rows
        weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
        self.weights = weights / (1 if data.weights is None else data.weights.mean())
        # A row for each item holds the score of each category, and a last column for a gap.
        self.scores = np.zeros((len(data.items), max(map(len, data.codes)) + 1))
        for item, codes in enumerate(data.codes):
            self.scores[item, : len(codes)] = codes
        self.lowest, highest = np.array([(codes[0], codes[-1]) for codes in data.codes]).T
        self.width = np.maximum(highest - self.lowest, 1)
        self.mean = np.zeros(len(data.items))  # so that the first pass gives the plain scores
        total, weight, self.n_answers = np.zeros((3, len(data.items)))
        for scores, seen, w in self.blocks():
            total += w @ scores
            weight += w @ seen
            self.n_answers += seen.sum(axis=0)
        self.mean = divide(total, weight)

    def blocks(self) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Deviations from the item means, 1 where there is an answer, and the weights."""
        n_items = len(self.scores)
        deviations = self.scores - np.nan_to_num(self.mean)[:, None]
        deviations[:, MISSING] = 0
        size = CELLS_AT_ONCE // n_items
        for start in range(0, len(self.rows), size):
            answers = self.answers[self.rows[start : start + size]]
            seen = (answers != MISSING).astype(float)
            yield deviations[np.arange(n_items), answers], seen, self.weights[start : start + size]

    def moments(self, direction: Floats | float = 1.0) -> ItemMoments:
        """`direction` is -1 for items that enter the rest score turned round."""
        sums, pairs = np.zeros((7, len(self.scores))), np.zeros(3)
        for x, seen, w in self.blocks():
            turned = x * direction
            total, length = turned.sum(axis=1), seen.sum(axis=1)
            rest = (total[:, None] - turned) * seen
            block = [
                seen.sum(axis=0),
                w @ seen,
                w**2 @ seen,
                w @ x**2,
                w @ rest,
                w @ rest**2,
                w @ (x * rest),
            ]
            sums += np.array(block)
            pairs += np.array([w @ total**2, w @ (length * (length - 1)), w.sum()])
        n, weight, squared_weight, squares, rest_sum, rest_squares, products = sums
        effective_n = divide(weight**2, squared_weight)
        rest_squares = rest_squares - divide(rest_sum**2, weight)
        item_rest = divide(products, np.sqrt(squares * np.maximum(rest_squares, 0)))

        # Coefficient alpha from the average variance and covariance, for a test as long as the
        # average person's. The whole pool of a booklet design is a test that nobody took.
        total_squares, n_pairs, n_people = pairs
        variance = divide(squares.sum(), weight.sum())
        covariance = divide(total_squares - squares.sum(), n_pairs)
        length = weight.sum() / n_people
        return ItemMoments(
            n=n.astype(int),
            effective_n=effective_n,
            mean=self.mean,
            sd=np.sqrt(divide(squares, weight - divide(squared_weight, weight))),
            item_rest=np.where((n > 2) & (squares > 1e-12), item_rest, np.nan),
            reliability=float(divide(length * covariance, variance + (length - 1) * covariance)),
        )


def correlations(samples: list[People]) -> tuple[Floats, Floats]:
    """Correlations of items within groups, and the effective number of people behind each.

    Both are (items, items), and zero on the diagonal and for pairs that nobody answered together.
    """
    n_items = len(samples[0].scores)
    products, squares, spread, people = np.zeros((4, n_items, n_items))
    for sample in samples:
        for x, seen, w in sample.blocks():
            weighted_squares = x.T**2 * w
            products += (x.T * w) @ x
            squares += weighted_squares @ seen
            spread += weighted_squares @ weighted_squares.T
            people += seen.T @ seen
    usable = (squares > 1e-12) & (squares.T > 1e-12) & ~np.eye(n_items, dtype=bool)
    r = np.nan_to_num(divide(products, np.sqrt(squares * squares.T)))
    # Unequal weights and rare extreme answers make a correlation less precise than its head count
    # suggests. So count the people who would give its robust (sandwich) variance.
    effective_n = np.fmin(divide(squares * squares.T, spread), people)
    return r * usable, effective_n * usable
