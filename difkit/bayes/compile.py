"""Compile Stan programs into the user's cache. `python -m difkit.bayes.compile` does them all."""

import hashlib
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from difkit.basics.waiting import stopwatch
from difkit.resources import resource

HOW_TO_INSTALL = (
    "Get it with `conda install -c conda-forge cmdstan` and `pip install 'difkit[bayes]'`; without "
    "conda, run `install_cmdstan` after the second. dk.bayesian_mimic(..., engine='laplace') runs "
    "without it."
)
# cmdstanpy changes the working folder and reads os.environ, so it compiles in a process of its own.
# O1 lets Stan differentiate whole matrices at a time.
COMPILE = "import sys, cmdstanpy as c; c.compile_stan_file(sys.argv[1], stanc_options={'O1': True})"


class StanError(RuntimeError):
    """CmdStan is missing, or could not compile or run a program."""


def require(*packages: str) -> None:
    for package in packages:
        if find_spec(package) is None:
            raise StanError(f"This needs {package}, which is not installed. {HOW_TO_INSTALL}")


def cmdstan_folder() -> Path:
    """CMDSTAN if that is set, else this Python's conda environment's, else cmdstanpy's own."""
    require("cmdstanpy", "platformdirs", "arviz")
    prefix = Path(sys.prefix)
    installed = sorted(Path.home().glob(".cmdstan/cmdstan-*"), reverse=True)
    named = os.environ.get("CMDSTAN")
    usual = [prefix / "bin/cmdstan", prefix / "Library/bin/cmdstan", *installed]
    for folder in [Path(named)] if named else usual:
        if (folder / "makefile").is_file():
            return folder.resolve()
    where = f" in {named}, where the variable CMDSTAN points" if named else ""
    raise StanError(f"CmdStan was not found{where}. {HOW_TO_INSTALL}")


def stan_environment() -> dict[str, str]:
    """The variables that activating the conda environment would set, whether or not it is."""
    programs = Path(sys.prefix) / "bin"
    environment = os.environ | {"CMDSTAN": str(cmdstan_folder())}
    environment["PATH"] = os.pathsep.join([str(programs), os.environ.get("PATH", os.defpath)])
    for compiler in [*programs.glob("*-conda-*-c++"), *programs.glob("*-apple-*-clang++")]:
        environment.setdefault("CXX", str(compiler))
    return environment


def programs() -> list[str]:
    """The names of the Stan programs that ship with difkit.

    >>> "mimic_marginal" in programs()
    True
    """
    return sorted(path.stem for path in resource("stan").glob("*.stan"))


def source(program: str) -> str:
    """A program's text, with the shared files that it includes, for reading in class.

    Arguments:
        program: its name, one of `programs()`.

    >>> "bernoulli_logit" in source("mimic_per_person")
    True
    """
    if program not in programs():
        raise ValueError(f"There is no program {program!r}. Choose from {', '.join(programs())}.")

    def text_of(name: str) -> str:
        return (resource("stan") / name).read_text(encoding="utf-8")

    def included(line: re.Match[str]) -> str:
        return indent(text_of(line["name"]), line["indent"])

    return re.sub(r"(?P<indent> *)#include (?P<name>\S+)\n", included, text_of(f"{program}.stan"))


def cached_path(program: str) -> Path:
    """Where the executable belongs. Its name changes with the program's text and with CmdStan."""
    folder = cmdstan_folder()
    from platformdirs import user_cache_path

    makefile = (folder / "makefile").read_text(encoding="utf-8")  # holds CmdStan's version
    recipe = f"{source(program)}{COMPILE}{folder}{makefile}"
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    suffix = ".exe" if sys.platform == "win32" else ""
    return user_cache_path("difkit") / "stan" / f"{program}-{digest}{suffix}"


def executable(program: str) -> Path:
    """The compiled program. The first call takes about a minute and 2 GB of memory."""
    target = cached_path(program)
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed, so that nobody can run half of an executable.
    with TemporaryDirectory(dir=target.parent) as folder:
        copy = Path(folder) / f"{program}.stan"
        copy.write_text(source(program), encoding="utf-8")
        command = [sys.executable, "-c", COMPILE, str(copy)]
        with stopwatch(f"Compiling {program}.stan, once. This takes about a minute."):
            done = subprocess.run(command, env=stan_environment(), capture_output=True, text=True)
        if done.returncode:
            raise StanError(
                f"{program}.stan did not compile. That needs make, a C++ compiler and 2 GB of "
                f"free memory. The compiler's last words:\n{done.stderr[-2000:]}"
            )
        copy.with_suffix(target.suffix).replace(target)
    return target


if __name__ == "__main__":
    try:
        for name in programs():
            print(executable(name))
    except StanError as error:
        sys.exit(str(error))
