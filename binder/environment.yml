# A copy of ../environment.yml, which repo2docker ignores when there is a binder/ folder.
# It needs `python=3.12` written with one equals sign, and adds RStudio for any r-* package.
name: difkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # the package
  - numpy>=2
  - scipy>=1.13
  - pandas>=2.2
  - altair>=6
  - joblib>=1.4
  - lazy-loader>=0.4
  - threadpoolctl
  - tqdm
  - jinja2
  - openpyxl
  - packaging
  - vl-convert-python
  # the notebooks
  - jupyterlab>=4.4
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - anywidget>=0.9
  - nbval
  # the Bayesian models
  - cmdstan>=2.36
  - cmdstanpy>=1.3
  - arviz>=1
  - platformdirs
