"""How long will NUTS take? It is reckoned from the work, so every machine makes the same choice."""

import sys

from difkit.basics.arrays import MISSING, Floats
from difkit.bayes.patterns import QUADRATURE_ERROR, has_straight_lines
from difkit.irt.solver.evaluation import choose_nodes
from difkit.irt.solver.sample import Sample

LONGEST_WAIT = 120.0  # seconds; a longer run of NUTS must be asked for by name
WORTH_A_NOTICE = 10.0
# Nanoseconds in Stan, value and gradient together, on the machine of docs/speed.md.
PER_GRADIENT, PER_CELL = 30_000, 15_000
PER_CURVE_POINT, PER_EXPONENTIAL, PER_HORNER_STEP, PER_PRODUCT = 60, 20, 8, 1.0


def gradient_seconds(sample: Sample, table: Floats, n_parameters: int) -> float:
    """The time of one step of a program that sums over the trait, on one core."""
    layout, n_nodes = sample.layout, choose_nodes(sample, table, QUADRATURE_ERROR)
    n_steps, n_cells = len(layout.intercepts), int(sample.cell[-1]) + 1
    nodes_in_block = 8 + n_nodes / 5
    n_gappy = int((sample.answers == MISSING).any(axis=1).sum())
    n_complete = len(sample.answers) - n_gappy

    def plain_sum(n_columns: int) -> float:
        return nodes_in_block * (PER_EXPONENTIAL + n_columns * PER_PRODUCT)

    horner = nodes_in_block * PER_HORNER_STEP + 3 * n_steps * PER_PRODUCT
    patterns = n_complete * (horner if has_straight_lines(layout) else plain_sum(n_steps))
    patterns += n_gappy * plain_sum(n_steps + layout.n_items)
    one_cell = PER_CELL + n_steps * (n_nodes * PER_CURVE_POINT + n_parameters * PER_PRODUCT)
    metric = 3 * n_parameters**2 * PER_PRODUCT
    return (PER_GRADIENT + patterns + n_cells * one_cell + metric) / 1e9


def in_words(seconds: float) -> str:
    """A rough length of time.

    >>> [in_words(seconds) for seconds in (14, 200, 30_000)]
    ['about 10 seconds', 'about 3 minutes', 'about 8 hours']
    """
    if seconds < 90:
        return f"about {max(round(seconds, -1), 10):.0f} seconds"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:,.0f} hours"


def announce(engine: str, seconds: float) -> None:
    """Say first how long an engine that the user named will take, if that is long."""
    if seconds > WORTH_A_NOTICE:
        print(f"{engine} should take {in_words(seconds)} on one core.", file=sys.stderr, flush=True)
