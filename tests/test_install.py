"""The kit as users get it: installed by pip outside the checkout, in a read-only folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = ("binder", "difkit", "data", "notebooks", "stan")
ABOUT = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")


def run(*command, **where):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **where)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    return next(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"]))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ABOUT:
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ("init", "add .", "commit --no-gpg-sign --no-verify -m all"):
        run(*git, *step.split())
    return f"git+{folder.as_uri()}"


def state(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module", params=[wheel, git_url])
def site(request, tmp_path_factory):
    source, site = request.param(tmp_path_factory.mktemp("source")), tmp_path_factory.mktemp("site")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, source)
    for path in site.rglob("*"):
        path.chmod(path.stat().st_mode & ~0o222)
    before = state(site)
    yield site
    assert state(site) == before  # permissions alone would not stop root


@pytest.fixture
def installed(site, tmp_path):
    """Run a command in an empty folder, with the install ahead of the checkout."""
    env = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
    return lambda *command: run(*command, cwd=tmp_path, env=env)


def test_it_checks_itself_and_reports_on_a_file(site, installed, tmp_path):
    assert f"difkit at {site / 'difkit'}" in installed(site / "bin/difkit", "check")
    data = site / "difkit/bundled/data/phq9.csv"
    options = ["--group", "ethnicity", "--ignore", "gender", "age"]
    assert "tested items show" in installed(
        sys.executable, "-m", "difkit", "report", data, *options
    )
    assert "Curves of the flagged items" in (tmp_path / "phq9_report.html").read_text("utf-8")
    assert (site / "difkit/explore/transfer.js").is_file()


def test_it_copies_lessons_that_can_be_edited(site, installed, tmp_path):
    installed(site / "bin/difkit", "lessons", "course")
    lessons = sorted((tmp_path / "course").glob("*.ipynb"))
    assert lessons[0].read_bytes() == (ROOT / "notebooks/00_start_here.ipynb").read_bytes()
    assert all(path.stat().st_mode & 0o200 for path in (tmp_path / "course").rglob("*"))


@pytest.mark.stan
def test_it_samples_with_stan(site, installed, tmp_path):
    # The cache of compiled programs is keyed by their text, so this compiles nothing anew.
    script = """
import difkit as dk
design = dk.designs.harpole(dif_size=0.7)
data = design.sample(seed=1).select(items=["item04", "item08", "item09", *design.anchors])
result = dk.bayesian_mimic(data, design.anchors, "2pl", draws=300, progress=False)
print(dk.__file__, *result.flagged)
"""
    printed = installed(sys.executable, "-c", script)
    assert printed.split() == [str(site / "difkit/__init__.py"), "item04"]
    assert list(tmp_path.iterdir()) == []
