"""The check with which the course begins."""

from importlib.metadata import PackageNotFoundError, version

from packaging.version import Version


def check_environment() -> None:
    """Print whether the explorers and the Stan lessons can run here, and if not, what to do.

    >>> check_environment()  # doctest: +ELLIPSIS
    ✓ difkit ...
    """
    print(f"✓ difkit {version('difkit')} is installed.")
    if lacking := _lacking(anywidget="0.9", ipywidgets="8.1", ipykernel="7.4"):
        print(f"✗ The explorers need {lacking}.")
        print('  In the difkit folder, run pip install -e ".[notebooks]" and restart JupyterLab.')
    else:
        print("✓ The explorers have what they need.")
    if lacking := _lacking(cmdstanpy="1.3", arviz="1") or _lacking_cmdstan():
        print(f"○ The lessons that use Stan need {lacking}. All others, and this one, will run.")
        print("  To get it, install micromamba or conda and start again with make lab.")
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
    from difkit.bayes.compile import StanError, cmdstan_folder

    try:
        cmdstan_folder()
    except StanError:
        return "CmdStan"
    return ""
