#!/bin/bash
# Take the last commit through Binder's steps without Docker. Needs Linux and micromamba.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/notebook
home=$scratch/home # on Binder the repository is the home folder
git clone --quiet "$(dirname "$0")/.." "$home"
cd "$home"

echo "1. A fresh environment from binder/environment.yml"
micromamba create --yes --quiet --prefix "$prefix" --file binder/environment.yml

# Only pip's settings and the network's pass into the steps below.
mapfile -t kept < <(env | grep -iE '^(PIP_|SSL_|REQUESTS_|[a-z]+_proxy=)')
bare=(env -i "${kept[@]}" HOME="$home" LANG=C.UTF-8 PATH="$prefix/bin:/usr/bin:/bin")
bare+=(NB_PYTHON_PREFIX="$prefix") # as repo2docker sets it

echo "2. postBuild, not activated"
"${bare[@]}" binder/postBuild

echo "3. Each lesson through binder/start, on one core"
session=(taskset --cpu-list 0 "${bare[@]}" bash "$home/scripts/activated.sh" "$prefix")
session+=("$home/binder/start")
cache=$prefix/cache/difkit
compiled=$(find "$cache" -type f | sort)
"${session[@]}" python --version
"${session[@]}" jupyter lab --version
"${session[@]}" python -m scripts.time_lessons

echo "4. With another home folder, a session finds difkit and the programs that postBuild compiled"
cd "$scratch"
session+=(env HOME="$scratch")
[ "$("${session[@]}" python -m difkit.bayes.compile | sort)" = "$compiled" ]
"${session[@]}" difkit check
echo "The rehearsal passed."
