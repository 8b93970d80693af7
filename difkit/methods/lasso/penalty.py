"""The group penalty, and the top of a quadratic log-likelihood under it."""

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints

MOST_ROUNDS, TOLERANCE = 2000, 1e-5  # the tolerance is on one round's move, in standard errors


class GroupPenalty:
    """The sum over items of the size of their DIF: the SD over people of x'beta, in logits.

    That size is the same however the covariates are scaled or coded. With slope effects it is the
    root of var(x'beta) + var(x'omega). `whiten` turns the effects into coordinates in which an
    item's size is plain length.
    """

    def __init__(self, slots: Ints, free: Flags, covariance: Floats, n_free: int) -> None:
        """`slots` and `free` are (items, causes, 2), and `covariance` is that of the causes."""
        self.slots, self.item = slots[free], np.nonzero(free)[0]
        self.others = np.setdiff1d(np.arange(n_free), self.slots)
        self.counts = np.bincount(self.item, minlength=len(free))
        self.weights = np.sqrt(self.counts / self.counts.max())  # for items that lack some effects
        _, cause, kind = np.nonzero(free)
        together = (self.item[:, None] == self.item) & (kind[:, None] == kind)
        self.whiten = np.linalg.cholesky(covariance[np.ix_(cause, cause)] * together).T
        self.colour = np.linalg.inv(self.whiten)

    def lengths(self, white: Floats) -> Floats:
        return np.sqrt(np.bincount(self.item, white * white, len(self.counts)))

    def sizes(self, parameters: Floats) -> Floats:
        return self.lengths(self.whiten @ parameters[self.slots])

    def __call__(self, parameters: Floats) -> float:
        return float(self.weights @ self.sizes(parameters))

    def profile(self, gradient: Floats, information: Floats) -> tuple[Floats, Floats, Floats]:
        """The gradient and information of the whitened effects, when all else follows them.

        The third result is how the other parameters follow: (others, 1 + effects).
        """
        cross = information[np.ix_(self.others, self.slots)] @ self.colour
        own = self.colour.T @ information[np.ix_(self.slots, self.slots)] @ self.colour
        wanted = np.column_stack([gradient[self.others], -cross])
        follow = np.linalg.solve(information[np.ix_(self.others, self.others)], wanted)
        pull = gradient[self.slots] @ self.colour - follow[:, 0] @ cross
        return pull, own + cross.T @ follow[:, 1:], follow

    def top(self, here: Floats, gradient: Floats, information: Floats, strength: float) -> Floats:
        """The parameters at which the quadratic around `here`, less the penalty, is highest.

        Each round takes a gradient step and then shortens each item's effects by a fixed amount,
        to zero if they are shorter than that. Momentum speeds it up (Beck and Teboulle, 2009).
        """
        pull, curvature, follow = self.profile(gradient, information)
        rate = 1 / np.linalg.eigvalsh(curvature)[-1]
        start = effects = ahead = self.whiten @ here[self.slots]
        shortening, run = rate * strength * self.weights, 0
        for _ in range(MOST_ROUNDS):
            moved = ahead + rate * (pull - curvature @ (ahead - start))
            moved *= np.maximum(1 - shortening / (self.lengths(moved) + 1e-300), 0)[self.item]
            step = moved - ahead
            run = run + 1 if step @ (moved - effects) > 0 else 0  # momentum ends on an overshoot
            effects, ahead = moved, moved + run / (run + 3) * (moved - effects)
            if step @ step < rate * TOLERANCE**2:
                break
        top = here.copy()
        top[self.slots] = self.colour @ effects
        top[self.others] += follow[:, 0] + follow[:, 1:] @ (effects - start)
        return top
