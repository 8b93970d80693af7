"""The lists of dependencies agree, and a wheel holds all that the package reads."""

import os
import re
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


def test_binder_has_the_same_environment():
    assert environment("binder/environment.yml") == environment("environment.yml")


def test_repo2docker_can_read_the_python_version_and_adds_no_rstudio():
    dependencies = environment("binder/environment.yml")["dependencies"]
    assert any(re.fullmatch(r"python=3\.\d+", name) for name in dependencies)
    assert not any(name.startswith("r-") for name in dependencies)


def test_the_environment_lists_what_the_package_asks_for():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    asked = {
        r.split(";")[0] for r in project["dependencies"] + extras["notebooks"] + extras["bayes"]
    }
    assert asked - set(environment("environment.yml")["dependencies"]) == {"pyreadstat"}  # from pip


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
