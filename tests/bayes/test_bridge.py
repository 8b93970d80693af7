"""Where compiled programs are found, and the commands and environments that get built."""

import os
import sys
import time
from types import SimpleNamespace

import pytest

from difkit.bayes import cmdstan, progress
from difkit.bayes import compile as compiling

pytestmark = pytest.mark.stan


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """An empty environment with a stand-in for CmdStan, and an empty cache."""
    folder = tmp_path / "env/Library/bin/cmdstan"
    distributions = folder / "stan/lib/stan_math/stan/math/prim/prob"
    distributions.mkdir(parents=True)
    for name in ("normal_lpdf", "normal_rng", "gamma_lpdf", "bernoulli_logit_lpmf"):
        (distributions / f"{name}.hpp").touch()
    (folder / "makefile").write_text("CMDSTAN_VERSION := 2.39.0")
    for name in ("CMDSTAN", "CXX", "CXXFLAGS_PROGRAM", "STAN_TBB"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    on(monkeypatch, "linux", tmp_path / "env")
    return tmp_path / "env"


def on(monkeypatch, platform, prefix):
    system = SimpleNamespace(platform=platform, prefix=str(prefix), executable="python")
    monkeypatch.setattr(compiling, "sys", system)


@pytest.fixture
def compiler(monkeypatch):
    """Records each command, and makes the file that it would have made."""
    calls = []

    def run(command, env, **_):
        calls.append((command, env))
        built = compiling.Path(command[-1])
        built.with_suffix(".exe" if compiling.sys.platform == "win32" else "").write_text("built")
        return SimpleNamespace(returncode=0)

    monkeypatch.setattr(compiling.subprocess, "run", run)
    return calls


def test_windows_finds_make_the_compiler_and_tbb(prefix, compiler, monkeypatch):
    on(monkeypatch, "win32", prefix)
    (prefix / "Library/bin/x86_64-w64-mingw32-g++.exe").touch()
    assert compiling.executable("mixed_model").suffix == ".exe"
    ((command, environment),) = compiler
    assert "compile_stan_file" in command[2]
    assert environment["CXX"].endswith("Library/bin/x86_64-w64-mingw32-g++.exe")
    wanted = ["Library/usr/bin", "Library/bin", "Library/bin/cmdstan/stan/lib/stan_math/lib/tbb"]
    for variables in (environment, compiling.stan_environment()):  # to compile, and to run
        assert {str(prefix / name) for name in wanted} <= set(variables["PATH"].split(os.pathsep))
    monkeypatch.setenv("STAN_TBB", "elsewhere")
    assert "elsewhere" in compiling.stan_environment()["PATH"].split(os.pathsep)


def test_gcc_reads_only_the_distributions_in_use_and_clang_is_left_alone(prefix, monkeypatch):
    options = compiling.compile_environment("mimic_per_person")["CXXFLAGS_PROGRAM"]
    included = [word.split("/")[-1] for word in options.split() if "/prob/" in word]
    assert included == ["bernoulli_logit_lpmf.hpp", "normal_lpdf.hpp"]
    on(monkeypatch, "darwin", prefix)
    assert "CXXFLAGS_PROGRAM" not in compiling.compile_environment("mimic_per_person")


def test_a_program_in_the_environment_serves_every_user(prefix, compiler, monkeypatch, tmp_path):
    compiling.main(["--shared"])
    assert len(compiler) == len(compiling.programs())
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "student")
    found = compiling.executable("mimic_marginal")
    assert found.parent == prefix / "share/difkit/stan"
    assert found.stat().st_mode & 0o555 == 0o555
    assert len(compiler) == len(compiling.programs())
    assert not (tmp_path / "student").exists()


def test_a_killed_chain_gives_its_exit_code_and_the_likely_cause(tmp_path):
    killed = [sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"]
    with pytest.raises(compiling.StanError, match=r"Chain 2 .* exit code -9\. .* memory"):
        cmdstan._run_together([[sys.executable, "-c", ""], killed], tmp_path, None, None)


def test_only_a_long_wait_shows_a_bar_and_it_goes_away(monkeypatch):
    events = []
    bar = SimpleNamespace(n=0, update=events.append, refresh=dict, close=lambda: events.append("x"))
    monkeypatch.setattr(progress, "progress_bar", lambda *_, **__: bar)
    with progress.Progress("Short", 3):
        pass
    assert not events
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "TICK", 0.001)
    with progress.Progress("Long", 3) as waiting:
        waiting.done = 2
        while 2 not in events:
            time.sleep(0.001)
    assert events[-1] == "x"
