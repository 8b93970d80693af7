#!/bin/bash
# Run a command in a conda environment or a venv: activated.sh PREFIX COMMAND...
# Each installer has a `run` of its own, but they take different options.
prefix=$(cd "$1" && pwd) || exit
shift
export PATH="$prefix/bin:$PATH"
if [ -d "$prefix/conda-meta" ]; then
    export CONDA_PREFIX="$prefix"
    # These set CMDSTAN and the C++ compiler.
    for hook in "$prefix"/etc/conda/activate.d/*.sh; do
        # shellcheck source=/dev/null
        if [ -f "$hook" ]; then source "$hook"; fi
    done
fi
exec "$@"
