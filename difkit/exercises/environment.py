"""The check with which the course begins."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import PackageNotFoundError, version

from packaging.version import Version

from difkit.basics.version import VERSION
from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.bayes.classes.item_mixture import item_mixture
from difkit.bayes.compile import StanError, cached_path, cmdstan_folder
from difkit.bayes.mixed.mixed_model import mixed_model
from difkit.datasets import verbal_aggression


def check_environment() -> None:
    """Print whether the explorers and the Stan lessons can run here, and if not, what to do.

    If a Stan program has been compiled, the check includes a tiny fit with it.

    >>> check_environment()  # doctest: +ELLIPSIS
    ✓ difkit ...
    """
    print(f"✓ difkit {VERSION} is installed.")
    if "google.colab" in sys.modules:
        print("✗ The explorers cannot run in Colab, and installing packages will not change that.")
        print("  Open the course in JupyterLab: on Binder, or on your computer with difkit lab.")
        return
    if lacking := _lacking(anywidget="0.9", ipywidgets="8.1", ipykernel="7.4"):
        print(f"✗ The explorers need {lacking}.")
        print('  In the difkit folder, run pip install -e ".[notebooks]" and restart JupyterLab.')
    else:
        print("✓ The explorers have what they need.")
    if lacking := _lacking(cmdstanpy="2", arviz="1.3") or _lacking_cmdstan():
        print(f"○ The lessons that use Stan need {lacking}. All others, and this one, will run.")
        print("  To get it, install micromamba or conda and start again with make lab.")
    elif trouble := _trouble_with_tiny_fit():
        print(f"✗ CmdStan is installed, but a tiny fit failed. {trouble}")
        print("  Make the environment afresh from environment.yml. Lessons without Stan will run.")
    else:
        print("✓ CmdStan is ready for the Bayesian lessons.")


def _lacking(**oldest: str) -> str:
    def has(package: str) -> bool:
        try:
            return Version(version(package)) >= Version(oldest[package])
        except PackageNotFoundError:
            return False

    return ", ".join(f"{name} {oldest[name]} or later" for name in oldest if not has(name))


def _lacking_cmdstan() -> str:
    try:
        cmdstan_folder()
    except StanError:
        return "CmdStan"
    return ""


def _trouble_with_tiny_fit() -> str:
    """What goes wrong in a tiny fit, if anything. It compiles nothing, for that takes long."""
    data = verbal_aggression()
    data = data.select(items=data.items[:6])
    anchors = data.items[3:]
    calls: dict[str, Callable[..., object]] = {
        "mimic_marginal": partial(bayesian_mimic, data, anchors, "2pl", engine="nuts"),
        "mixed_model": partial(mixed_model, data),
        "item_classes": partial(item_mixture, data, anchors, "rasch"),
        "mimic_per_person": partial(bayesian_mimic, data, anchors, "2pl", program="per_person"),
    }
    compiled = [call for program, call in calls.items() if cached_path(program).exists()]
    try:
        for call in compiled[:1]:
            call(draws=10, warmup=10, retries=0, progress=False)
    except Exception as error:  # whatever it is, the check must report it and not end in it
        return f"{type(error).__name__}: {error}"
    return ""
