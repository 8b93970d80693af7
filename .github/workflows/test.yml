name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The runner comes with Chrome, which the browser tests find on the PATH.
jobs:
  conda:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: make test

  oldest-python-without-stan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test INSTALLER=
