# Everything that a class needs. Python and CmdStan come from conda-forge. pip then installs this
# checkout, with the libraries that pyproject.toml lists.
name: difkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - cmdstan
  - pip
  - pip:
      - --editable .[notebooks,formats,bayes]
