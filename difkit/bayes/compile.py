"""Find CmdStan, and compile each Stan program once.

python -m difkit.bayes.compile            compiles them all, into the user's cache
python -m difkit.bayes.compile --shared   also puts them in the environment, for all its users
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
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
# These spare GCC time and memory. Eigen vectorises by itself, so the programs lose little speed.
GCC_OPTIONS = (
    "-O1 -fstack-reuse=none -fno-stack-protector -fno-tree-pta -DSTAN_NO_RANGE_CHECKS "
    "--param ggc-min-expand=20 --param ggc-min-heapsize=1000000"
)
# Defining a header's guard skips it. These hold the equation solvers, and all the distributions.
SKIPPED_HEADERS = ("REV_FUNCTOR", "PRIM_FUNCTOR", "REV_PROB", "PRIM_PROB")
CONDA_COMPILERS = ("*-conda-*-c++", "*-apple-*-clang++", "*-w64-mingw32-g++.exe")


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
    prefix, cmdstan = Path(sys.prefix), cmdstan_folder()
    tools = [prefix / "bin"]
    if sys.platform == "win32":
        # conda keeps make and the compiler in Library. A compiled program needs tbb.dll, which is
        # there too, or else in CmdStan. Without conda, cmdstanpy looks for RTools by itself.
        tbb = Path(os.environ.get("STAN_TBB", cmdstan / "stan/lib/stan_math/lib/tbb"))
        tools = [prefix / "Library" / name for name in ("mingw-w64/bin", "usr/bin", "bin")] + [tbb]
    environment = os.environ | {"CMDSTAN": str(cmdstan)}
    environment["PATH"] = os.pathsep.join([*map(str, tools), os.environ.get("PATH", os.defpath)])
    for folder, pattern in product(tools, CONDA_COMPILERS):
        for compiler in folder.glob(pattern):
            environment.setdefault("CXX", compiler.as_posix())  # make cannot read backslashes
    return environment


def compile_environment(program: str) -> dict[str, str]:
    """`stan_environment`, with the options that make GCC read and do no more than it must.

    A user's own CXXFLAGS_PROGRAM replaces them. Clang keeps CmdStan's usual options.
    """
    environment = stan_environment()
    is_clang = sys.platform == "darwin" or "clang" in environment.get("CXX", "")
    if is_clang or "CXXFLAGS_PROGRAM" in environment:
        return environment
    math = cmdstan_folder() / "stan/lib/stan_math"
    code = re.sub(r"//.*", "", source(program))
    words = set(re.findall(r"\w+", code.replace("_lup", "_lp")))
    headers = ["stan/model/model_header.hpp"]
    for header in sorted(math.glob("stan/math/prim/prob/*.hpp")):
        # A program names a distribution in full, as normal_lpdf, or after ~ as normal.
        if words & {header.stem, header.stem.removesuffix("_lpdf").removesuffix("_lpmf")}:
            headers.append(header.relative_to(math).as_posix())
    options = [GCC_OPTIONS, *(f"-DSTAN_MATH_{name}_HPP" for name in SKIPPED_HEADERS)]
    options += [f"-include {header}" for header in headers]
    return environment | {"CXXFLAGS_PROGRAM": " ".join(options), "PRECOMPILED_HEADERS": "false"}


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


def shared_folder() -> Path:
    """Where an environment keeps compiled programs for all its users, as on a JupyterHub."""
    return Path(sys.prefix) / "share" / "difkit" / "stan"


def cached_path(program: str) -> Path:
    """The executable in the environment if it is there, and else its place in the user's cache.

    Its name changes with the program's text and with CmdStan.
    """
    folder = cmdstan_folder()
    from platformdirs import user_cache_path

    makefile = (folder / "makefile").read_text(encoding="utf-8")  # holds CmdStan's version
    recipe = f"{source(program)}{COMPILE}{folder}{makefile}"
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    name = f"{program}-{digest}{'.exe' if sys.platform == 'win32' else ''}"
    shared = shared_folder() / name
    return shared if shared.exists() else user_cache_path("difkit") / "stan" / name


def executable(program: str) -> Path:
    """The compiled program. The first call takes about a minute and 2 GB of memory.

    Arguments:
        program: its name, one of `programs()`.

    >>> executable("mimic_marginal").is_file()
    True
    """
    target = cached_path(program)
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed, so that nobody can run half of an executable.
    with TemporaryDirectory(dir=target.parent) as folder:
        copy = Path(folder) / f"{program}.stan"
        copy.write_text(source(program), encoding="utf-8")
        command = [sys.executable, "-c", COMPILE, str(copy)]
        environment = compile_environment(program)
        with stopwatch(f"Compiling {program}.stan, once. This takes about a minute."):
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise StanError(
                f"{program}.stan did not compile. That needs make, a C++ compiler and 2 GB of "
                f"free memory. The compiler's last words:\n{done.stderr[-2000:]}"
            )
        copy.with_suffix(target.suffix).replace(target)
    return target


def share(program: str) -> Path:
    """Put a compiled program where every user of this environment finds it."""
    compiled = executable(program)
    target = shared_folder() / compiled.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if not target.exists():
            with TemporaryDirectory(dir=target.parent) as folder:
                copy = Path(shutil.copy(compiled, folder))
                copy.chmod(0o755)
                copy.replace(target)
    except OSError as error:
        raise StanError(
            f"Could not write to {target.parent} ({error.strerror}). Run this as the user who "
            "owns the environment."
        ) from error
    return target


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compile difkit's Stan programs.")
    parser.add_argument("--shared", action="store_true", help="for all users of this environment")
    build = share if parser.parse_args(arguments).shared else executable
    try:
        for name in programs():
            print(build(name))
    except StanError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
