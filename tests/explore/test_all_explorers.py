"""What every explorer in `dk.explore.__all__` must do."""

import subprocess
import sys

import pytest

import difkit as dk


# your_data is a form, with tests of its own.
@pytest.fixture(scope="module", params=sorted(set(dk.explore.__all__) - {"your_data"}))
def explorer(request):
    return getattr(dk.explore, request.param)()


def ends(control):
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        return values[0], values[-1]
    return (control.min, control.max) if hasattr(control, "min") else (False, True)


def test_each_control_works_at_both_ends_and_changes_the_chart(explorer):
    for name, control in explorer.controls.items():
        explorer.buttons["Reset"].click()
        low, high = (explorer.set(**{name: end}).wait() for end in ends(control))
        assert low.data != high.data, name
        assert explorer.view.frame["state"] == "done"


def test_presets_lie_within_their_controls(explorer):
    for label, values in explorer.presets.items():
        explorer.buttons[label].click()
        assert values.items() <= explorer.settings.items()


def test_the_opening_state_has_a_picture(explorer):
    explorer.buttons["Reset"].click()
    assert explorer.picture().startswith(b"\x89PNG")


def test_importing_an_explorers_file_does_not_hide_its_function():
    code = (
        "from difkit.explore.wald_ellipse import ellipse_rows; import difkit as dk;"
        "print(type(dk.explore.wald_ellipse).__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "function"
