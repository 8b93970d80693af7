# make lab       open the first lesson in JupyterLab
# make test      run every check
# make lessons   remake the notebooks from notebooks/source
# make site      build the course as web pages, in build/site
# Each builds the environment first if it is missing or out of date. See docs/setup.md.

# A shell's `micromamba` or `conda` may be only a function; these variables then name the program.
INSTALLER := $(shell command -v micromamba || command -v mamba || command -v conda \
	|| echo "$${MAMBA_EXE:-$$CONDA_EXE}")
PYTHON := python3

ifneq ($(INSTALLER),)
PREFIX := .conda
ifneq ($(words $(CURDIR)),1)
$(warning This folder's path has a space in it, so Stan cannot compile here. Move the folder)
endif
else
PREFIX := .venv
SELECTION := -m "not stan"
endif
RUN := bash scripts/activated.sh $(PREFIX)
PYTEST := $(RUN) pytest --nbval --nbval-current-env

# JupyterLab's terminal may start a login shell, which would drop the environment from the PATH.
TERMINAL := --ServerApp.terminado_settings="{'shell_command': ['$${SHELL:-sh}']}"

# Small matrices are faster on one thread.
export OPENBLAS_NUM_THREADS := 1

.PHONY: lab test types stan lessons site environment

lab: environment
	$(RUN) jupyter lab --notebook-dir=. $(TERMINAL) $(LAB_ARGS) notebooks/00_start_here.ipynb

# mypy and the Stan compiler each use one core for minutes, so they run side by side.
# `loadfile` keeps the cells of a notebook in one process, in order.
test: environment
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(MAKE) --jobs=2 types stan
	$(PYTEST) --numprocesses=auto --maxprocesses=4 --dist=loadfile $(SELECTION) $(TEST_ARGS)
ifdef SELECTION
	@echo "Left out, because they need CmdStan (file: number of tests):"
	@$(PYTEST) --collect-only -qq --disable-warnings -m stan || [ $$? = 5 ]
endif

types: environment
	$(RUN) mypy

# Before the tests, or each test process would compile the programs for itself.
stan: environment
ifndef SELECTION
	$(RUN) python -m difkit.bayes.compile
endif

lessons: environment
	$(RUN) python -m scripts.lessons $(LESSONS)

site: environment
	$(RUN) python -m scripts.site

environment: $(PREFIX)/.installed
ifdef SELECTION
	@echo "Without micromamba, mamba or conda there is no CmdStan. Lessons that need it:"
	@grep -rl --include='*.ipynb' '"needs_stan": true' notebooks || echo none
endif

# This adds the tools for testing, and follows any change to the list of libraries.
$(PREFIX)/.installed: $(PREFIX)/.created pyproject.toml
	$(RUN) python -m pip install --quiet --editable ".[notebooks,formats,bayes,dev]"
	touch $@

.conda/.created: environment.yml
	@test -n "$(INSTALLER)" || { echo "Install micromamba, mamba or conda first."; exit 1; }
	rm -rf .conda
	"$(INSTALLER)" env create --yes --quiet --prefix "$(CURDIR)/.conda" --file environment.yml
	touch $@

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and \
	"This Python is too old for difkit. Name a newer one: make lab PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	touch $@
