import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import difkit as dk
from difkit.simulation.design import split

PLAIN = dk.Items(slope=np.ones(4), difficulty=np.linspace(-1, 1, 4))


def design(**changes):
    return dk.Design(**{"sizes": (50, 50), "items": PLAIN, **changes})


def test_answers_follow_the_stated_model():
    steps = np.array([[0.5, np.nan], [-1.0, 0.7]])
    items = dk.Items(np.array([1.5, 0.8]), steps, np.array([0.2, 0.0]))
    data = dk.Design(sizes=(10, 100_000), items=items, means=(0, -0.5), sds=(1, 1.5)).sample(1)
    z, weights = np.polynomial.hermite_e.hermegauss(80)
    theta, weights = -0.5 + 1.5 * z, weights / weights.sum()
    focal = data.answers[data.membership == 1]
    found = [(focal[:, 0] == 1).mean(), (focal[:, 1] >= 1).mean(), (focal[:, 1] == 2).mean()]
    curves = [0.2 + 0.8 * expit(1.5 * (theta - 0.5)), *(expit(0.8 * (theta - b)) for b in steps[1])]
    assert found == pytest.approx(np.array(curves) @ weights, abs=0.005)
    assert data.codes == ((0, 1), (0, 1, 2))


def test_the_draws_behind_a_seed_are_frozen():
    digest = hashlib.md5()
    for one in (
        dk.designs.harpole(),
        dk.designs.harpole((100, 50, 50), 1.5),
        dk.designs.carroll(3, 6, 5),
        dk.designs.carroll(6, 2, 2, metric=1, total=1001),
    ):
        digest.update(one.sample((1, 2)).answers.tobytes())
    assert digest.hexdigest() == "048865d5b01e67fd51bddf54113dca0d"


def test_a_larger_sample_keeps_the_same_people():
    small, large = design().sample(3), design(sizes=(50, 80)).sample(3)
    assert (large.answers[:100] == small.answers).all()
    assert (design().sample(4).answers != small.answers).any()


@pytest.mark.parametrize("slope", [np.ones(4), np.ones((2, 4))])
@pytest.mark.parametrize(
    ("shape", "steps"), [((4,), 1), ((2, 4), 1), ((4, 3), 3), ((2, 4, 3), 3), ((4, 2), 2)]
)
def test_each_parameter_may_be_for_all_groups_or_by_group(slope, shape, steps):
    difficulty = np.arange(np.prod(shape), dtype=float).reshape(shape)
    full = dk.Items(slope, difficulty).for_groups(2).difficulty
    assert full.shape == (2, 4, steps)
    assert (full[0].ravel() == difficulty.ravel()[: 4 * steps]).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sizes": (100,)}, "2\\+ groups"),
        ({"sizes": 100}, "2\\+ groups"),
        ({"sizes": (100, 0)}, "whole numbers"),
        ({"sizes": (100, 10.5)}, "whole numbers"),
        ({"sizes": (100, np.nan)}, "whole numbers"),
        ({"means": (0, 0, 0)}, "each of 2 groups"),
        ({"sds": (1, 0)}, "positive"),
        ({"groups": ("a", "a")}, "2 different names"),
        ({"groups": ("a", "b", "a")}, "2 different names"),
        ({"item_names": ("a", "b")}, "4 different names"),
        ({"anchors": ["item09"]}, "anchor 'item09'"),
        ({"items": dk.Items(np.ones(4), np.zeros(5))}, "do not fit"),
        ({"items": dk.Items(1.0, np.zeros(5))}, "do not fit"),
        ({"items": dk.Items(np.array([1, np.nan]), np.zeros(2))}, "'item02' needs a finite slope"),
        ({"items": dk.Items(np.ones(3), np.array([0, 0, np.nan]))}, "'item03' needs a finite diff"),
        ({"items": dk.Items(np.ones(3), np.zeros(3), 25)}, "guessing from 0"),
        ({"items": dk.Items(np.ones(3), np.array([[0, 1], [1, 0], [0, 1]]))}, "'item02' needs ris"),
    ],
)
def test_a_bad_design_is_refused(changes, words):
    with pytest.raises(ValueError, match=words):
        design(**changes)


def test_items_must_be_items():
    with pytest.raises(TypeError, match=r"dk\.Items"):
        design(items=lambda rng: rng.random(4))


def test_dif_goes_where_it_is_put_in_either_direction():
    base = design(sizes=(9, 9, 9), anchors="item04")
    changed = base.with_dif(["item04", "item01"], difficulty=[0.5, -0.25], groups="focal2")
    truth = changed.with_dif("item02", slope=0.3).with_dif("item03", guessing=0.2).truth(0)
    assert truth.difficulty[2, :, 0] - truth.difficulty[0, :, 0] == pytest.approx(
        [-0.25, 0, 0, 0.5]
    )
    assert truth.uniform.tolist() == [[False, True], [False, False], [True, True], [False, True]]
    assert truth.nonuniform.all(axis=1).tolist() == [False, True, False, False]
    assert changed.anchors == ("item04",)
    assert not base.truth(0).uniform.any()


def test_dif_adds_to_drawn_items_without_changing_the_draws():
    base = dk.designs.carroll()
    gap = base.with_dif("item09", slope=-0.1).truth(5).slope - base.truth(5).slope
    assert np.flatnonzero(gap.any(axis=0)).tolist() == [8]


@pytest.mark.parametrize(
    ("items", "options", "words"),
    [
        ("q1", {}, "item 'q1'"),
        ("item01", {"groups": "women"}, "group 'women'"),
        ("item01", {"slope": [1, 2]}, "one amount"),
        ("item01", {"guessing": -0.1}, "guessing from 0"),
    ],
)
def test_bad_dif_is_refused(items, options, words):
    with pytest.raises(ValueError, match=words):
        design().with_dif(items, **options)


@given(st.integers(1, 10**6), st.lists(st.integers(1, 1000), min_size=2, max_size=12))
def test_a_split_adds_up_and_keeps_its_proportions(total, shares):
    sizes = split(total, shares)
    assert sum(sizes) == total
    assert np.abs(sizes - np.array(shares) * total / sum(shares)).max() <= 1


def test_resizing_relabels():
    assert dk.designs.harpole((750, 250)).resized(400).condition["sizes"] == "300:100"


def test_a_design_from_a_fit_recovers_the_one_behind_the_data():
    source = dk.designs.harpole((8000, 6000), 1.5, dif_size=0.7)
    copy = dk.Design.from_fit(dk.fit_irt(source.sample(1), "2pl", source.item_names[6:]))
    assert (copy.sizes, copy.model, copy.anchors) == (source.sizes, "2pl", source.item_names[6:])
    assert [*copy.means, *copy.sds] == pytest.approx([0, -0.2, 1, 1.5], abs=0.06)
    assert copy.truth(0).difficulty == pytest.approx(source.truth(0).difficulty, abs=0.25)
    assert copy.truth(0).uniform[:, 0].tolist() == [True] * 6 + [False] * 14


def test_a_fit_with_all_items_equal_gives_a_design_without_dif():
    data = dk.designs.carroll(total=900).sample(1)
    fit = dk.fit_irt(data, "3pl")
    copy = dk.Design.from_fit(fit)
    truth = copy.truth(0)
    assert not (truth.uniform | truth.nonuniform).any()
    assert (copy.anchors, copy.model, copy.groups) == ((), "3pl", data.groups)
    assert truth.guessing[2, 7] == fit.items.loc[("item08", "Netherlands"), "guessing"]


def test_a_design_from_ordered_items_keeps_their_categories():
    steps = np.array([[-1, 1.0]] * 4 + [[0, np.nan]])
    data = dk.Design(sizes=(300, 300), items=dk.Items(np.full(5, 1.5), steps)).sample(1)
    copy = dk.Design.from_fit(dk.fit_irt(data, "2pl")).with_dif("item01", difficulty=1)
    assert copy.sample(2).codes == data.codes
    assert dk.simulate(copy, {"Wald": dk.wald}, 3).rate("Wald", "power").estimate == 1


def test_a_fit_that_cannot_be_simulated_is_refused():
    source = dk.designs.harpole()
    data = source.sample(1)
    with pytest.raises(ValueError, match="own scale"):
        dk.Design.from_fit(dk.fit_irt(data, "2pl", []))
    data.answers[500:, 2] = 1
    with pytest.raises(ValueError, match="'item03' has no estimate"):
        dk.Design.from_fit(dk.fit_irt(data, "2pl", source.anchors))


def test_harpole_is_as_published():
    truths = [dk.designs.harpole((9, 9, 9)).truth(seed) for seed in range(30)]
    for truth in truths:
        assert np.flatnonzero(truth.uniform.all(axis=1)).tolist() == [0, 2, 3, 5]
        assert np.flatnonzero(truth.nonuniform.all(axis=1)).tolist() == [1, 2, 4, 5]
    assert {round(t.slope[0, 1] - t.slope[2, 1], 6) for t in truths} == {0.3, 0.5, 0.7}
    assert {round(t.difficulty[1, 0, 0] - 1.18, 6) for t in truths} == {0.3, 0.5, 0.7}
    assert dk.designs.harpole((9, 9, 9), 0.5).means == (0, -0.2, -0.4)


def test_carroll_is_as_published():
    six, affected = dk.designs.carroll(6, dif_items=6, bad_anchors=5), set()
    assert sum(six.sizes) == 35_457
    for truth in map(six.truth, range(30)):
        dif = truth.uniform | truth.nonuniform
        assert np.flatnonzero(dif.any(axis=1)).tolist() == [*range(6), *range(40, 45)]
        assert not (truth.uniform & truth.nonuniform).any()
        harder = (truth.difficulty - truth.difficulty[0])[..., 0]
        shifts = (harder + (truth.slope[0] - truth.slope) / 1.702)[1:].T[dif]
        assert ((shifts > 0.3) & (shifts < 0.7)).all()
        affected.add(int(dif.any(axis=0).sum()))
    assert affected == {1, 2}


def test_both_directions_turns_every_second_item_round():
    one, both = (dk.designs.carroll(3, 2, 2, both_directions=b).truth(1) for b in (False, True))
    signs = np.where(np.arange(50) % 2, -1, 1)
    assert both.slope - both.slope[0] == pytest.approx(signs * (one.slope - one.slope[0]))
    gaps = [(truth.difficulty - truth.difficulty[0])[..., 0] for truth in (one, both)]
    assert gaps[1] == pytest.approx(signs * gaps[0])


@pytest.mark.parametrize(
    "options", [{"groups": 4}, {"bad_anchors": 11}, {"metric": 0}, {"total": 0}]
)
def test_a_bad_carroll_condition_is_refused(options):
    with pytest.raises(ValueError, match=r"Carroll|must"):
        dk.designs.carroll(**options)
