import pytest
from numpy.testing import assert_array_equal

import difkit as dk


@pytest.mark.parametrize(
    ("name", "sizes", "n_items", "categories"),
    [
        ("verbal_aggression", [243, 73], 24, 2),
        ("math_exam", [334, 395], 13, 2),
        ("spisa", [658, 417], 45, 2),
        ("phq9", [1804, 1179, 700, 460, 950], 9, 4),
    ],
)
def test_each_data_set_is_whole_labelled_and_credited(name, sizes, n_items, categories):
    data = getattr(dk.datasets, name)()
    assert data.group_sizes.tolist() == sizes
    assert data.codes == (tuple(range(categories)),) * n_items
    assert set(data.labels) == set(data.items)
    assert data.notes == (f"Data: {dk.datasets.CREDITS[name]}",)


def test_binary_verbal_aggression_merges_perhaps_and_yes():
    three = dk.datasets.verbal_aggression(categories=3)
    assert set(three.codes) == {(0, 1, 2)}
    assert_array_equal(dk.datasets.verbal_aggression().answers, three.answers > 0)


def test_phq9_has_the_counts_of_its_source():
    answered = [5086, 5087, 5086, 5085, 5087, 5083, 5086, 5084, 5085]
    assert dk.datasets.phq9().answered().sum(axis=0).tolist() == answered


def test_ordered_covariates_keep_their_order():
    traits = dk.datasets.spisa().covariates
    assert (traits["spon"].min(), traits["spon"].max()) == ("never", "daily")
    assert traits["semester"].max() == ">10"
