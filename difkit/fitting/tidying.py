"""Small repairs that let a model be fitted to real data. Each says what it did."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import MISSING, Ints
from difkit.basics.words import listed
from difkit.fitting.requirements import InsufficientDataError
from difkit.responses import Responses

FEWEST_IN_GROUP = 20  # people; fewer cannot fix even the group's own mean and SD
FEWEST_IN_CATEGORY = 3  # answers in each group
# A group with fewer answers than this for each category would make every category look thin.
ANSWERS_PER_CATEGORY = 10


def tidied(data: Responses) -> tuple[Responses, tuple[str, ...]]:
    """The data without tiny groups and thin categories, and a sentence on each change."""
    data, set_aside = without_tiny_groups(data)
    data, merged = with_thin_categories_merged(data)
    return data, tuple(note for note in (set_aside, merged) if note)


def without_tiny_groups(data: Responses) -> tuple[Responses, str]:
    """Set aside the groups that are too small to fit, if two others are left to compare."""
    sizes = dict(zip(data.groups, data.group_sizes.tolist(), strict=True))
    kept = [group for group, size in sizes.items() if size >= FEWEST_IN_GROUP]
    if not 2 <= len(kept) < len(sizes):
        return data, ""
    if data.reference not in kept:
        raise InsufficientDataError(
            f"The reference group {data.reference!r} has {sizes[data.reference]} people, and a "
            f"model needs {FEWEST_IN_GROUP}. Choose another reference: {listed(kept)}."
        )
    tiny = listed(f"{group} ({size})" for group, size in sizes.items() if group not in kept)
    note = f"Set aside, and so not tested, for having fewer than {FEWEST_IN_GROUP} people: {tiny}."
    return data.select(groups=kept), note


def with_thin_categories_merged(data: Responses) -> tuple[Responses, str]:
    """Join each category that some group hardly used to a neighbour (as Choi et al., 2011, do).

    A merged category keeps the lowest of its codes.
    """
    answers, codes = data.answers, list(data.codes)
    merges: list[str] = []
    for item in np.flatnonzero(data.n_categories > 2).tolist():
        own = data.codes[item]
        cells = data.membership * (len(own) + 1) + (data.answers[:, item] - MISSING)
        counts = np.bincount(cells, minlength=len(data.groups) * (len(own) + 1))
        lowest = _lowest_of_merged(counts.reshape(len(data.groups), -1)[:, 1:])
        if len(lowest) == len(own):
            continue
        if not merges:
            answers = answers.copy()
        new_category = np.searchsorted(lowest, np.arange(len(own)), side="right") - 1
        answers[:, item] = np.append(new_category, MISSING)[answers[:, item]]
        codes[item] = tuple(own[k] for k in lowest)
        runs = np.split(np.array(own), lowest[1:])
        spans = " and ".join(f"{run[0]} to {run[-1]}" for run in runs if len(run) > 1)
        merges.append(f"{data.items[item]} ({spans})")
    if not merges:
        return data, ""
    note = (
        f"Merged categories with fewer than {FEWEST_IN_CATEGORY} answers in a group, which then "
        f"count as one point: {listed(merges)}."
    )
    before = dict(zip(data.items, data.codes, strict=True)) | dict(data.unmerged_codes)
    return replace(data, answers=answers, codes=tuple(codes), unmerged_codes=before), note


def _lowest_of_merged(counts: Ints) -> list[int]:
    """From counts (groups, categories) to the categories at which the merged ones begin."""
    is_large = counts.sum(axis=1) >= ANSWERS_PER_CATEGORY * counts.shape[1]
    counts = np.vstack([counts[is_large], counts.sum(axis=0)])  # the last row is everyone's
    lowest = list(range(counts.shape[1]))
    while len(lowest) > 2:
        merged = np.add.reduceat(counts, lowest, axis=1)
        fewest, everyone = merged.min(axis=0), merged[-1]
        thinnest = int(np.lexsort([everyone, fewest])[0])
        if fewest[thinnest] >= FEWEST_IN_CATEGORY:
            break
        neighbours = [k for k in (thinnest - 1, thinnest + 1) if 0 <= k < len(lowest)]
        del lowest[max(thinnest, min(neighbours, key=everyone.__getitem__))]
    return lowest


def in_standard_order(data: Responses) -> Responses:
    """The same data with the groups in an order that only their answers decide: largest first.

    Whatever is computed from these cannot depend on the reference group or on the groups' names.
    """
    totals = data.answers.sum(axis=1, dtype=float)
    sums = [np.bincount(data.membership, totals**power) for power in (2, 1, 0)]
    order = np.lexsort(np.negative(sums))  # by size, then by the sum of scores, then of squares
    if (np.diff(order) > 0).all():
        return data
    groups = tuple(data.groups[group] for group in order)
    return replace(data, membership=np.argsort(order)[data.membership], groups=groups, factors=None)
