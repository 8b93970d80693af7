"""In a notebook, a bar or a stopwatch changes in place and leaves nothing behind."""

from queue import Queue
from types import SimpleNamespace

import pytest

import difkit as dk
from difkit.basics import waiting


@pytest.fixture
def shown(monkeypatch):
    bundles = Queue()
    monkeypatch.setattr(waiting, "notebook_shell", lambda: True)
    monkeypatch.setattr(waiting, "Slot", lambda: SimpleNamespace(show=bundles.put))
    return bundles


def test_a_simulation_shows_a_bar_and_then_removes_it(shown, capsys):
    dk.simulate(dk.designs.harpole(), {"Wald": dk.wald}, replications=2, seed=1, progress=True)
    first, *_, last = shown.queue
    assert "0/2" in first["text/plain"] and last == {}
    assert capsys.readouterr() == ("", "")


def test_a_stopwatch_moves_and_goes_away_even_after_an_error(shown):
    with pytest.raises(KeyboardInterrupt), waiting.stopwatch("Compiling."):
        first, second = (shown.get(timeout=60)["text/plain"] for _ in range(2))
        raise KeyboardInterrupt
    assert first.startswith("Compiling. 00:0") and second > first
    assert shown.queue[-1] == {}
