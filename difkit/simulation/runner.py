"""Run a simulation study: many replications of many designs, in parallel, saved as it goes."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from difkit.basics.arguments import check_whole, is_whole
from difkit.basics.version import VERSION
from difkit.basics.waiting import progress_bar
from difkit.results import Adjustment, check_decision_rule
from difkit.simulation import folder as saved
from difkit.simulation.design import Design
from difkit.simulation.identity import describe_design, describe_difkit, describe_method
from difkit.simulation.outcomes import Outcomes
from difkit.simulation.packing import pack
from difkit.simulation.replication import AnchorSource, Method, Replication, replicate
from difkit.simulation.study import COLUMNS, Study

PATIENCE = 20  # a method that fails this often in the same words, and never works, has a mistake
RECHECKED = 2  # saved replications that each method must repeat before a folder is trusted
REPEATS = 5  # a method that gives one new result this many more times is changed, not random


class NoResultsError(ValueError):
    """Every method failed on every data set."""


def simulate(
    design: Design | Iterable[Design] | Mapping[str, Design],
    methods: Mapping[str, Method],
    replications: int = 100,
    seed: int | Sequence[int] = 0,
    *,
    anchors: AnchorSource = "design",
    alpha: float = 0.05,
    adjust: Adjustment = "none",
    workers: int | None = None,
    folder: str | PathLike[str] | None = None,
    progress: bool | None = None,
) -> Study:
    """Draw data sets from a design, run every method on each, and count how often they are right.

    Arguments:
        design: one, or a grid of them as a list or as {name: design}.
        methods: {name: function}. A function gets the data, and `anchors` and `model` if it takes
            them. It returns a difkit result, or p-values by item.
        replications: the number of data sets from each design.
        seed: one for all designs, which then share their luck; or a list with one for each.
        anchors: "design" gives methods the design's anchors; "select" leaves the choice to them.
        alpha: an item is flagged if its p is below this.
        adjust: how p is first adjusted for many tests: "none", "bh", "holm" or "bonferroni".
        workers: the number of processes, or -1 for all cores. By default one, or what an enclosing
            `joblib.parallel_config` says. The results are the same for any number.
        folder: where to save each replication. Repeat the call to resume, to add replications or to
            retry failures. A folder whose results this call might not give is refused, and kept.
        progress: show a bar. By default it appears once a study has run for five seconds.

    Reference:
        Morris, T. P., White, I. R. and Crowther, M. J. (2019). Using simulation studies to evaluate
        statistical methods. Statistics in Medicine, 38, 2074-2102.

    >>> import difkit as dk
    >>> study = dk.simulate(dk.designs.harpole(), {"Wald": dk.wald}, replications=20, seed=1)
    >>> study.rate("Wald", "type_1_error").estimate < 0.1 < study.rate("Wald", "power").estimate
    True
    """
    designs, conditions = _grid(design)
    seeds = _seeds(seed, len(designs))
    _check(methods, replications, anchors, workers)
    check_decision_rule(adjust, alpha)
    rule = {"anchors": anchors, "alpha": float(alpha), "adjust": adjust}
    work = _Work(designs, seeds, methods, rule)
    if folder is None:
        return Study(_complete(work, [], replications, workers, progress, None), conditions)

    path = Path(folder).expanduser()
    plan = {
        "difkit": VERSION,
        "code": describe_difkit(),
        "methods": {name: describe_method(method) for name, method in methods.items()},
        **rule,
        "designs": list(map(describe_design, designs, conditions, seeds, strict=True)),
    }
    with saved.claimed(path, plan) as earlier:
        if stale := _stale_method(work, earlier):
            raise saved.refusal(
                path, f"holds results that the method {stale!r} no longer gives on the same data"
            )
        try:
            done = _complete(work, earlier, replications, workers, progress, path)
        except NoResultsError:
            if not any(one.outcomes for one in saved.read_replications(path)):
                saved.discard(path)  # so that the corrected call can use the same folder
            raise
    return Study(done, conditions)


@dataclass(frozen=True)
class _Work:
    """All that is needed to run any of a study's replications."""

    designs: list[Design]
    seeds: list[int]
    methods: Mapping[str, Method]
    rule: dict[str, Any]

    def task(self, place: int, number: int, names: Iterable[str]) -> Callable[[], Replication]:
        """These methods on one data set. A worker is sent only the design that it needs."""
        methods = {name: self.methods[name] for name in names}
        design, seed = self.designs[place], self.seeds[place]
        return partial(_run, design, methods, seed, number, place, self.rule)


def _complete(
    work: _Work,
    earlier: list[Replication],
    replications: int,
    workers: int | None,
    progress: bool | None,
    path: Path | None,
) -> list[Replication]:
    """Run what is missing, and once more what failed, since its cause may have been mended."""
    done = {(one.design, one.number): one for one in earlier if one.number < replications}
    finished = [one for one in done.values() if not one.failures]
    to_retry = {key: one.failures for key, one in done.items() if one.failures}
    skipped = done.keys() - to_retry.keys()
    # All designs advance together, so that a study cut short is still balanced.
    tasks = (
        delayed(work.task(place, number, to_retry.get((place, number), work.methods)))()
        for number in range(replications)
        for place in range(len(work.designs))
        if (place, number) not in skipped
    )
    total, delay = replications * len(work.designs), 0 if progress else 5
    watch = _Watch(work.methods, total)
    for one in finished:
        watch.see(one)
    parallel = Parallel(workers, return_as="generator_unordered")
    hidden = progress is False
    bar = progress_bar("Simulating", total, initial=len(finished), delay=delay, disable=hidden)
    with bar, _one_thread(), closing(parallel(tasks)) as results:
        for one in results:
            if before := done.get((one.design, one.number)):
                one = replace(one, outcomes=before.outcomes | one.outcomes)
            if path and not (before and before.failures == one.failures):
                saved.append(path, one)
            done[one.design, one.number] = pack(one)
            watch.see(one)
            bar.update()
    return [_in_order(done[key], work.methods) for key in sorted(done)]


def _in_order(one: Replication, names: Iterable[str]) -> Replication:
    """With its methods in today's order, however they were saved."""
    outcomes = {name: one.outcomes[name] for name in names if name in one.outcomes}
    return replace(one, outcomes=outcomes)


def _stale_method(work: _Work, earlier: list[Replication]) -> str:
    """Run a few saved replications again, to catch what no digest sees, such as an edited file."""
    for name in work.methods:
        with_result = (one for one in earlier if name in one.outcomes)
        for one in islice(with_result, RECHECKED):
            run = work.task(one.design, one.number, [name])
            today = run().outcomes.get(name, {})
            if _agree(today, one.outcomes[name]):
                continue
            # A method that draws random numbers without a seed does not even agree with itself.
            if all(_agree(today, run().outcomes.get(name, {})) for _ in range(REPEATS)):
                return name
            break
    return ""


def _agree(first: Outcomes, second: Outcomes) -> bool:
    """Equal, but for the last digits in which two computers' estimates differ."""
    return first.keys() == second.keys() and all(
        np.allclose(first[name], second[name], rtol=0, atol=1e-3, equal_nan=True) for name in first
    )


def _run(
    design: Design,
    methods: Mapping[str, Method],
    seed: int,
    number: int,
    place: int,
    rule: dict[str, Any],
) -> Replication:
    with _one_thread():
        return replace(replicate(design, methods, seed, number, **rule), design=place)


def _one_thread() -> Any:
    """Sums come out in the same last digit only if BLAS uses as many threads in every process."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own, which must be found now)

    return ThreadpoolController()


class _Watch:
    """Speaks up when a method never works, which is a mistake and not bad luck."""

    def __init__(self, methods: Iterable[str], total: int) -> None:
        self.reasons: dict[str, set[str]] = {name: set() for name in methods}  # until one works
        self.worked, self.warned = False, set[str]()
        self.seen, self.total = 0, total

    def see(self, one: Replication) -> None:
        self.seen += 1
        self.worked |= bool(one.outcomes)
        self.reasons = {name: why for name, why in self.reasons.items() if name in one.failures}
        hopeless = {}
        for name, reasons in self.reasons.items():
            reasons.add(one.failures[name])
            if self.seen == self.total or (self.seen == PATIENCE and len(reasons) == 1):
                hopeless[name] = (
                    f"The method {name!r} failed on all {self.seen} data sets so far, the last "
                    f"time with: {one.failures[name]}\n"
                    "Call it on design.sample(seed=1) to see where."
                )
        if not self.worked and len(hopeless) == len(self.reasons):
            raise NoResultsError("\n".join(hopeless.values()))
        for name in sorted(hopeless.keys() - self.warned):
            self.warned.add(name)
            warnings.warn(hopeless[name], stacklevel=4)


def _grid(given: Any) -> tuple[list[Design], list[dict[str, object]]]:
    """The designs, and the labels that tell them apart in tables."""
    named = isinstance(given, Mapping)
    designs = list(given.values() if named else given if isinstance(given, Iterable) else [given])
    if not designs or not all(isinstance(design, Design) for design in designs):
        raise TypeError(
            "design must be a dk.Design, such as dk.designs.harpole(), or a list of them."
        )
    if isinstance(given, Design):
        return designs, [{}]
    conditions = [dict(design.condition) for design in designs]
    if taken := [key for labels in conditions for key in labels if key in COLUMNS]:
        raise ValueError(f"A design's condition is called {taken[0]!r}, like a column. Rename it.")
    if named or any(conditions.count(labels) > 1 for labels in conditions):
        names = list(given) if named else range(len(designs))
        conditions = [{"design": n, **labels} for n, labels in zip(names, conditions, strict=True)]
    return designs, conditions


def _seeds(seed: Any, n_designs: int) -> list[int]:
    seeds = list(seed) if isinstance(seed, Iterable) else [seed] * n_designs
    if len(seeds) != n_designs or not all(is_whole(one, 0) for one in seeds):
        raise ValueError(f"seed={seed!r} must be a whole number from 0, or one for each design.")
    return list(map(int, seeds))


def _check(methods: Any, replications: Any, anchors: Any, workers: Any) -> None:
    if not isinstance(methods, Mapping) or not methods:
        raise TypeError('methods must name one or more functions, as in {"Wald": dk.wald}.')
    for name, method in methods.items():
        if not isinstance(name, str) or not callable(method):
            raise TypeError(
                f"methods[{name!r}] must be a function under a name in quotes. Write dk.wald "
                "without brackets, or functools.partial(dk.wald, se='sem') to set an option."
            )
    check_whole("replications", replications, 1)
    if not isinstance(anchors, str) or anchors not in ("design", "select"):
        raise ValueError(
            f"anchors={anchors!r} must be 'design' or 'select'. Name anchor items in the design."
        )
    if not (workers is None or (is_whole(workers, -1) and workers != 0)):
        raise ValueError(f"workers={workers!r} must be a whole number from 1, or -1 for all cores.")
