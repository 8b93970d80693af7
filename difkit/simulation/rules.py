"""Score every adjustment for many tests on the same fit."""

from difkit.methods.wald import wald
from difkit.results import Adjustment
from difkit.simulation.design import Design
from difkit.simulation.outcomes import Outcomes, score_result
from difkit.simulation.replication import Replication

RULES: dict[str, Adjustment] = {
    "None": "none",
    "Bonferroni": "bonferroni",
    "Holm": "holm",
    "Benjamini-Hochberg": "bh",
}


def replicate_rules(design: Design, seed: int, replication: int) -> Replication:
    """Like `replicate` for the Wald test, with the rules as its methods and two more outcomes.

    Over replications, `any_false_flag` is the familywise error rate, and `false_share` the false
    discovery rate: the share of the flags that are false, or zero if there is no flag.

    Arguments:
        design: what to draw the data set from.
        seed: the study's seed.
        replication: the data set's number in the study.

    >>> import difkit as dk
    >>> study = dk.Study(replicate_rules(dk.designs.harpole(), 1, r) for r in range(10))
    >>> study.rate("Holm", "power").estimate < study.rate("None", "power").estimate
    True
    """
    truth = design.truth((seed, replication))
    result = wald(design.sample((seed, replication)), design.anchors or None, design.model)
    outcomes: dict[str, Outcomes] = {}
    for name, adjust in RULES.items():
        scored = score_result(result, design, truth, result.alpha, adjust)
        false, true = scored["type_1_error"][0], scored["power"][0]
        outcomes[name] = {
            **{key: scored[key] for key in ("type_1_error", "power", "untested")},
            "any_false_flag": (int(false > 0), 1),
            "false_share": (false / max(false + true, 1), 1),
        }
    return Replication(replication, outcomes, {})
