"""The environments agree, and a wheel holds all that the package reads."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from difkit.resources import FOLDERS, resource

ROOT = Path(__file__).resolve().parents[1]


def environment(path):
    return yaml.safe_load((ROOT / path).read_text())


def test_python_and_cmdstan_come_from_conda_and_the_libraries_from_the_package():
    *from_conda, from_pip = environment("environment.yml")["dependencies"]
    version = (ROOT / ".python-version").read_text().strip()
    assert from_conda == [f"python={version}", "cmdstan", "pip"]
    assert from_pip == {"pip": ["--editable .[notebooks,formats,bayes]"]}


def test_binder_differs_only_in_having_the_oldest_python_that_the_package_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    python, *others = environment("binder/environment.yml")["dependencies"]
    assert python == f"python={project['requires-python'].removeprefix('>=')}"
    assert others == environment("environment.yml")["dependencies"][1:-1]
    assert '".[notebooks,formats,bayes]"' in (ROOT / "binder/postBuild").read_text()


def test_a_wheel_finds_its_own_data_stan_programs_and_lessons(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path)
    script = (
        "from difkit.resources import FOLDERS, resource; import difkit as dk;"
        "dk.datasets.verbal_aggression(); print(*map(resource, FOLDERS), sep='\\n')"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    for name, folder in zip(FOLDERS, map(Path, printed.splitlines()), strict=True):
        assert folder.is_relative_to(tmp_path.resolve())
        assert set(folder.glob("[!._]*")) == {
            folder / f.name for f in resource(name).glob("[!._]*")
        }
    assert (tmp_path / "difkit/explore/view.js").is_file()


def test_an_unknown_folder_is_refused():
    with pytest.raises(ValueError, match="data, notebooks, stan"):
        resource("docs")


@pytest.mark.parametrize(("ci", "exit_code"), [("", 0), ("true", 1)])
def test_a_skip_fails_in_ci(tmp_path, ci, exit_code):
    (tmp_path / "conftest.py").write_text((ROOT / "conftest.py").read_text())
    (tmp_path / "test_one.py").write_text("import pytest\ndef test_one(): pytest.skip()")
    command = [sys.executable, "-m", "pytest", "--numprocesses=1"]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"CI": ci}, capture_output=True)
    assert (run.returncode, b"1 skipped" in run.stdout) == (exit_code, True)
