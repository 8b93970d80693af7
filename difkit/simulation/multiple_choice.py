"""A design whose data keep the options that people picked, for `dk.distractors`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import softmax

from difkit.responses import Choices, Responses
from difkit.simulation.design import Design, Seed
from difkit.simulation.items import Items

OPTIONS = ("A", "B", "C", "D")  # A is right
CHOICES_STREAM = 7919  # keeps these draws apart from those of the answers


@dataclass(frozen=True, eq=False, kw_only=True)
class MultipleChoice(Design):
    """A `Design` of binary items with four options, of which A is right.

    People who are wrong pick B, C or D with equal chances, unless B lures them. An item with a
    lure counts as having DIF.

    Arguments:
        sizes: the number of people in each group.
        items: the item parameters, or a function of a NumPy Generator that returns them.
        lures: by item, how much higher the log odds of B among wrong answers are in focal groups.
        means, sds: of the trait, one for all groups or one for each.
        anchors: the items that the analyst takes to be free of DIF, rightly or not.
        model: the model that methods are told to fit. By default they choose.
        groups, item_names: names in place of "reference", "focal" and "item01", "item02", ...
        condition: labels that tell this design from others in a study's tables.

    >>> items = Items(slope=np.ones(8), difficulty=np.linspace(-1, 1, 8))
    >>> MultipleChoice(sizes=(30, 30), items=items).sample(seed=1).choices.options[0]
    ('A', 'B', 'C', 'D')
    """

    lures: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := sorted(set(self.lures) - set(self.item_names)):
            raise ValueError(f"lures= names {unknown[0]!r}, which is no item of this design.")

    @property
    def dif_beyond_groups(self) -> tuple[str, ...]:
        """The items with a lure, which `truth` does not show."""
        return tuple(item for item, lure in self.lures.items() if lure)

    def sample_from(self, truth: Items, seed: Seed) -> Responses:
        data = super().sample_from(truth, seed)
        if (data.n_categories > 2).any():
            raise ValueError(
                "A multiple-choice design takes binary items. Give one difficulty each."
            )
        log_odds = np.zeros((2, len(data.items), len(OPTIONS) - 1))  # the reference, and the others
        log_odds[1, :, 0] = [self.lures.get(item, 0) for item in data.items]
        up_to = softmax(log_odds, axis=2).cumsum(axis=2)[..., :-1]
        luck = np.random.default_rng([*np.ravel(seed), CHOICES_STREAM]).random(data.answers.shape)
        wrong = 1 + (luck[..., None] > up_to[data.membership.clip(max=1)]).sum(axis=2)
        picked = np.where(data.answers == 1, 0, wrong).astype(np.int8)
        n_items = len(data.items)
        return replace(data, choices=Choices(picked, (OPTIONS,) * n_items, ((0,),) * n_items))


def multiple_choice(
    sizes: tuple[int, ...] = (500, 500), *, lure: float = 1.0, impact: float = 0.0
) -> MultipleChoice:
    """Twelve 2PL items with four options. In items 3 and 8, option B lures the focal groups.

    Arguments:
        sizes: the number of people in each group.
        lure: how much higher the log odds of B are among the focal groups' wrong answers.
        impact: the focal groups' latent mean.

    >>> multiple_choice().dif_beyond_groups
    ('item03', 'item08')
    """
    return MultipleChoice(
        sizes=sizes,
        items=Items(slope=np.tile([1.0, 1.5], 6), difficulty=np.linspace(-1, 1, 12)),
        lures={"item03": lure, "item08": lure},
        means=(0, *[impact] * (len(sizes) - 1)),
        condition={"lure": lure, "impact": impact},
    )
