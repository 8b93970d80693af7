"""Run a compiled Stan program, and leave no process, file or log line behind.

cmdstanpy writes the input and reads the output. The processes are started here, because its own
sampler keeps starting and running chains after an interrupt.
"""

import os
import subprocess
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from difkit.bayes.compile import StanError, executable, stan_environment
from difkit.bayes.progress import Progress

type Values = Mapping[str, Any]  # Stan variables by name
REFRESH = 25  # iterations between two progress lines
# Without these, glibc returns each gradient's memory to the system, which can take half the time.
KEEP_MEMORY = dict.fromkeys(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"], str(2**25))


def run_cmdstan(
    program: str,
    data: Values,
    method: Sequence[str],
    inits: Sequence[Values],
    seed: int,
    *,
    metric: Values | None = None,
    iterations: int | None = None,
    progress: str | None = None,
) -> Any:
    """Run a process for each of `inits`, all at once, and return cmdstanpy's fit.

    `method` holds CmdStan's own arguments; with a `metric` they must end in those of HMC. An empty
    init leaves the start to chance. `progress` labels a bar that counts to `iterations`.
    """
    start = [str(executable(program)), *method]
    import cmdstanpy

    with TemporaryDirectory(prefix="difkit-") as name:
        folder, commands = Path(name), []
        cmdstanpy.write_stan_json(str(folder / "data.json"), data)
        if metric is not None:
            cmdstanpy.write_stan_json(str(folder / "metric.json"), metric)
            start.append("metric_file=metric.json")
        for chain, init in enumerate(inits, start=1):
            cmdstanpy.write_stan_json(str(folder / f"init{chain}.json"), init)
            own = f"id={chain} init=init{chain}.json data file=data.json random seed={seed}"
            output = f"output file=draws_{chain}.csv refresh={REFRESH} save_cmdstan_config=1"
            commands.append([*start, *own.split(), *output.split()])
        _run_together(commands, folder, iterations, progress)
        with cmdstanpy.disable_logging():  # our own diagnostics say all that it would
            fit: Any = cmdstanpy.from_output_files(sorted(folder.glob("draws_*")))
            fit.draws()  # read now, while the files are there
    return fit


def _run_together(
    commands: list[list[str]], folder: Path, iterations: int | None, progress: str | None
) -> None:
    environment = KEEP_MEMORY | stan_environment()
    last_words: deque[str] = deque(maxlen=12)
    with ExitStack() as stack:
        # All processes write to one pipe, which ends when the last of them does.
        reading, writing = os.pipe()
        lines = stack.enter_context(os.fdopen(reading, errors="replace"))
        processes = []
        with os.fdopen(writing, "w") as pipe:
            for command in commands:
                process = subprocess.Popen(
                    command, cwd=folder, env=environment, stdout=pipe, stderr=pipe
                )
                stack.enter_context(process)
                stack.callback(_stop, process)
                processes.append(process)
        bar = stack.enter_context(Progress(progress, iterations, at_once=True))
        for line in lines:
            if "Iteration:" in line:
                bar.done += 0 if " 1 /" in line else REFRESH
            elif line.strip():
                last_words.append(line)
            _refuse_killed([process.poll() for process in processes])  # or the others would go on
        codes = [process.wait() for process in processes]
        _refuse_killed(codes)
        if any(codes):
            raise StanError(f"CmdStan stopped with an error:\n{''.join(last_words)}")


def _refuse_killed(exit_codes: Sequence[int | None]) -> None:
    """Python gives a process that a signal ended a negative code, and Windows a huge one."""
    for chain, code in enumerate(exit_codes, start=1):
        if code is not None and not 0 <= code <= 255:
            raise StanError(
                f"Chain {chain} was killed, with exit code {code}. The likely cause is a lack of "
                "memory. Close other notebooks, or use fewer people or items, or engine='laplace'."
            )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
