# Binder reads this file in place of ../environment.yml, and postBuild then installs difkit.
#
# Python is 3.14 here, and not 3.15, because Binder's builder (repo2docker) refuses anything newer.
# That is the only reason why difkit allows 3.14.
#
# repo2docker needs the version written with one equals sign, and adds RStudio for any r-* package.
name: difkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - cmdstan
  - pip
