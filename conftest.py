"""Settings for all tests, docstring examples and notebooks."""

import os

import pytest
from hypothesis import settings

# Small matrices are faster on one thread, and class machines have no more.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collectstart(collector):
    # Stored notebooks hold a picture of each chart in place of its spec. nbval still compares the
    # chart's description, and all text and tables.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("application/vnd.vegalite.v5+json",)


def pytest_itemcollected(item):
    notebook = getattr(item.parent, "nb", None)
    is_stan_lesson = notebook and notebook.metadata.get("needs_stan")
    if is_stan_lesson or item.nodeid.startswith("difkit/bayes/"):  # a docstring takes no marker
        item.add_marker("stan")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test fails the run in CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
