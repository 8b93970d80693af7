"""The matrix that turns a gradient into a step of Newton's method."""

import numpy as np

from difkit.basics.arrays import Floats
from difkit.irt.solver.arrow import Arrow, Inverse
from difkit.irt.solver.evaluation import Evaluation, evaluate
from difkit.irt.solver.model import Model
from difkit.irt.solver.valley import Valley


class Curvature:
    """Turns a gradient into a step: by the last information computed, and BFGS updates since then.

    Far from the top the observed information may not be positive definite. It is then blended
    with the complete-data information, which makes the step more like that of EM: short but safe.
    """

    def __init__(self, model: Model) -> None:
        self.model, self.valley = model, Valley(model)
        self.damping = 0.0
        self.stumbled = False
        self.complete: Arrow | None = None
        self.moves: list[tuple[Floats, Floats]] = []

    @property
    def is_stale(self) -> bool:
        return self.stumbled or self.damping > 0 or len(self.moves) >= 6

    def distrust(self) -> None:
        self.stumbled = True

    def renew(self, here: Evaluation, table: Floats, n_nodes: int) -> bool:
        """Start afresh from a computed information. False if no blend is positive definite."""
        information = here.information or []
        if here.kind == "observed":
            information = self.valley.information(table, here.gradient, information)
        self.observed, self.moves = self.model.information(information), []
        if self.stumbled:
            self.damping = max(4 * self.damping, 0.01)
        else:
            self.damping = self.damping / 8 if self.damping > 0.02 else 0
        self.stumbled = False
        while self.damping < 1e6:
            try:
                self.inverse = Inverse(
                    self._blend(table, n_nodes) if self.damping else self.observed
                )
                return True
            except np.linalg.LinAlgError:
                self.damping = max(3 * self.damping, 0.002)
        return False

    def _blend(self, table: Floats, n_nodes: int) -> Arrow:
        if self.complete is None:
            scores = evaluate(self.model.sample, table, n_nodes, "scores", rough=True).information
            self.complete = self.model.information_with_prior(scores, table)
        return self.observed.plus(self.complete, self.damping)

    def exact_inverse(self) -> Inverse | None:
        try:
            return Inverse(self.observed) if self.damping else self.inverse
        except np.linalg.LinAlgError:
            return None

    def learn(self, step: Floats, gradient_drop: Floats) -> None:
        """Remember how the gradient changed along a step, which shows the curvature there."""
        if step @ gradient_drop > 0:
            self.moves.append((step, gradient_drop))
        else:
            self.distrust()

    def step(self, gradient: Floats) -> Floats:
        """inverse(information) @ gradient, corrected by the moves since (Nocedal's two loops)."""
        shares = []
        for move, drop in reversed(self.moves):
            shares.append(move @ gradient / (move @ drop))
            gradient = gradient - shares[-1] * drop
        step = self.inverse @ gradient
        for (move, drop), share in zip(self.moves, reversed(shares), strict=True):
            step = step + (share - drop @ step / (move @ drop)) * move
        return step
