name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The runner comes with Chrome, which the browser tests find on the PATH.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: make test

  pip-without-stan:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make test INSTALLER=

  # What a student does: environment.yml and nothing else, then a lesson without Stan and one with.
  class:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: environment.yml
          init-shell: bash
      - run: python -m difkit.bayes.compile
      - run: difkit check
      - run: jupyter execute notebooks/00_start_here.ipynb notebooks/08_bayesian_mimic.ipynb

  # Binder's own builder, and then a session with Binder's one core and 2 GB.
  binder:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: pip install jupyter-repo2docker
      - run: repo2docker --no-run --image-name difkit .
      - run: >-
          docker run --rm --cpus 1 --memory 2g difkit
          jupyter execute notebooks/00_start_here.ipynb notebooks/08_bayesian_mimic.ipynb
