"""Reason codes, and what fits when."""

import numpy as np
import pytest

import difkit as dk
from difkit.results.reasons import NO_NOTE, Reason, item_notes, sentences


def test_joined_notes_give_each_remark_once_and_keep_their_codes():
    a, b = (Reason.UNSEEN.note(group=name) for name in ("a", "{b}"))
    notes = item_notes(np.array([[a, b, a], [NO_NOTE] * 3]))
    assert sentences(notes).tolist() == ["nobody in a answered it; nobody in {b} answered it", ""]
    assert Reason.UNSEEN in notes[0] and Reason.ANCHOR not in notes[0] and not notes[1]


def test_no_two_reasons_share_a_sentence():
    assert len(Reason.__members__) == len(Reason)


def test_reading_a_mimic_fit_fits_nothing(monkeypatch):
    design = dk.designs.harpole()
    fit = dk.mimic(design.sample(seed=1), design.anchors, "2pl").final_model
    monkeypatch.setattr("difkit.fitting.mimic.fit.maximise", None)
    assert fit.converged and "MIMIC model" in fit._repr_html_()


def test_a_tree_does_not_hide_an_error_that_is_no_fault_of_a_branch(monkeypatch):
    def broken(*args, **kwargs):
        raise ValueError("a bug")

    monkeypatch.setattr("difkit.methods.rasch_tree.wald", broken)
    with pytest.raises(ValueError, match="a bug"):
        dk.rasch_tree(dk.datasets.spisa(), "gender")
