"""The `difkit` command."""

# Python 3.15 imports these only when a job uses them, so that `difkit --help` answers at once.
__lazy_modules__ = [
    "difkit.exercises",
    "difkit.reporting.analysis",
    "difkit.reporting.document",
    "difkit.reporting.prose",
    "difkit.reporting.spreadsheets",
    "difkit.teaching",
]

import io
import os
import platform
import re
import sys
import sysconfig
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import difkit as dk
from difkit.basics.saving import AnyPath, destination, save
from difkit.basics.version import VERSION
from difkit.basics.words import counted, listed
from difkit.exercises import check_environment
from difkit.reporting.analysis import Analysis
from difkit.reporting.document import report_file, write_up
from difkit.reporting.prose import cautions, summary
from difkit.reporting.spreadsheets import table_file
from difkit.reporting.typed_options import ANALYSIS, READ, parse
from difkit.resources import resource
from difkit.teaching import assign, mark

FIRST_LESSON = "00_start_here.ipynb"
OVERWRITE = "replace a file that is already there, unless it is one that this command reads"


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    parser = _parser()
    typed, others = parser.parse_known_args(arguments)
    typed.others = others
    if typed.others and typed.job is not open_lab:
        parser.error(f"unrecognized arguments: {' '.join(typed.others)}")
    try:
        typed.job(typed)
    except (ValueError, OSError) as error:
        sys.exit(f"difkit: {error}{_translation(str(error))}")


def _parser() -> ArgumentParser:
    parser = ArgumentParser("difkit", description="Learn and test differential item functioning.")
    parser.add_argument("--version", action="version", version=f"difkit {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lessons = commands.add_parser("lessons", help="copy the course to a folder")
    lessons.add_argument("folder", type=Path, help="files that are already there stay as they are")
    lessons.set_defaults(job=copy_lessons)

    lab = commands.add_parser("lab", help="copy the course if needed, and open the first lesson")
    lab.add_argument("folder", type=Path, help="any options after it go to `jupyter lab`")
    lab.set_defaults(job=open_lab)

    commands.add_parser("check", help="say what can run here").set_defaults(job=check)

    report = commands.add_parser("report", help="test a file for DIF and write a report")
    report.add_argument("file", type=Path, help="a CSV, TSV, Excel, SPSS or Stata file")
    report.add_argument(
        "-o", "--output", help="an .html or .docx file; by default FILE_report.html, in this folder"
    )
    report.add_argument("--tables", help="also write the tests to this .xlsx or .csv file")
    report.add_argument("--title", help="the report's heading")
    report.add_argument("--overwrite", action="store_true", help=OVERWRITE)
    for heading, options in (("reading", READ), ("analysis", ANALYSIS)):
        section = report.add_argument_group(heading)
        for name, option in options.items():
            section.add_argument(
                f"--{name}",
                help=option.meaning,
                required=name == "group",
                choices=option.choices or None,
                nargs="+" if option.takes_several else None,
                action="extend" if option.takes_several else "store",
            )
    report.set_defaults(job=write_report)

    assigning = commands.add_parser("assign", help="write an assignment for each student")
    marking = commands.add_parser("mark", help="mark the answers that students handed in")
    for command, holds, job in (
        (assigning, "get the papers", hand_out),
        (marking, "hold the answers", mark_all),
    ):
        command.add_argument("students", type=Path, help="a text file with a student on each line")
        command.add_argument("folder", type=Path, help=f"the folder that is to {holds}")
        command.add_argument("--secret", type=Path, required=True, help="a file with your secret")
        command.add_argument("--answer-key", type=Path, help="by default beside the secret")
        command.set_defaults(job=job)
    marking.add_argument("-o", "--output", default="marks.xlsx", help="a new .xlsx or .csv file")
    marking.add_argument("--overwrite", action="store_true", help=OVERWRITE)
    return parser


def _translation(message: str) -> str:
    """The library's messages name Python arguments, so say how to type one here."""
    if "overwrite=True" in message:
        return "\nOn the command line, overwrite=True is --overwrite."
    if named := dict.fromkeys(re.findall(rf"\b({'|'.join(READ | ANALYSIS)})=", message)):
        options = ", ".join(f'{name}=VALUE is --{name} "VALUE"' for name in named)
        return f"\nOn the command line, {options}."
    return ""


def copy_lessons(typed: Namespace) -> None:
    folder = typed.folder.expanduser()
    if kept := _copy_course(folder):
        print(f"Kept what was already there: {listed(kept)}. Rename a file to get a fresh copy.")
    print(f'Start with: difkit lab "{folder}"')


def open_lab(typed: Namespace) -> None:
    if find_spec("jupyterlab") is None:
        raise ValueError('This needs JupyterLab. In the checkout, run: pip install ".[notebooks]"')
    from jupyterlab.labapp import LabApp

    folder = typed.folder.expanduser().resolve()
    _copy_course(folder)
    options = [f"--ServerApp.root_dir={folder}"]
    # JupyterLab's terminal is to find `difkit` too. A login shell would set the PATH anew.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if os.name != "nt":
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        options.append(f"--ServerApp.terminado_settings={shell}")
    LabApp.launch_instance([str(folder / FIRST_LESSON), *options, *typed.others])


def _copy_course(folder: Path) -> list[Path]:
    """Copy the files that the folder lacks, and return those that it has already."""
    course, copied, kept = resource("notebooks"), [], []
    for source in sorted(course.rglob("*")):
        name = source.relative_to(course)
        hidden = any(part.startswith((".", "__")) for part in name.parts)
        if source.is_dir() or hidden or name.parts[0] == "source":
            continue
        if os.path.lexists(folder / name):
            kept.append(name)
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        save(folder / name, source.read_bytes())  # not its permissions: an install may be read-only
        copied.append(name)
    print(f"Copied {counted(len(copied), 'file')} to {folder}.")
    return kept


def check(_typed: Namespace) -> None:
    print(f"Python {platform.python_version()} at {sys.executable}")
    print(f"difkit at {Path(__file__).parent}")
    check_environment()
    result = dk.detect(dk.datasets.verbal_aggression())
    if result.untested:
        raise ValueError("A trial analysis failed. Reinstall NumPy and SciPy, and check again.")
    print(f"✓ A trial analysis of {counted(len(result.items), 'item')} ran.")


def write_report(typed: Namespace) -> None:
    texts = {k: ",".join(v) if isinstance(v, list) else v for k, v in vars(typed).items()}
    reading, settings = parse(texts, READ), parse(texts, ANALYSIS)
    name = typed.output or f"{typed.file.stem}_report.html"
    output = report_file(name, typed.overwrite)
    _keep_apart([name, typed.tables], read=[typed.file, *(typed.key or [])[:1]])
    tables = table_file(typed.tables, typed.overwrite) if typed.tables else None

    data = dk.read(typed.file, **reading)
    print(*data.check.describe(), "", sep="\n", flush=True)
    analysis = Analysis.of(data, **settings)
    print(*summary(analysis), *cautions(analysis), "", sep="\n")
    print(f"Wrote {write_up(analysis, output, typed.title)}")
    if tables:
        print(f"Wrote {dk.export(analysis.result, tables.path, overwrite=typed.overwrite)}")


def hand_out(typed: Namespace) -> None:
    folder, key = typed.folder.expanduser(), _answer_key(typed)
    if typed.secret.expanduser().resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"Students would get {typed.secret} too. Keep it outside {folder}.")
    made = assign(_text(typed.students).splitlines(), _text(typed.secret), folder, answer_key=key)
    print(f"Wrote {counted(len(made), 'new assignment')} in {folder}.")
    if made:
        print(f"The right answers are in {key}. Keep it with the secret, away from students.")


def mark_all(typed: Namespace) -> None:
    _keep_apart([typed.output], read=[typed.students, typed.secret])
    output = destination(typed.output, ".xlsx", ".csv")
    if output.exists() and not typed.overwrite:  # it may hold an instructor's marks for the memos
        raise ValueError(f"{output} is already there. Name another --output, or add --overwrite.")
    key = _answer_key(typed)
    table = mark(
        _text(typed.students).splitlines(),
        _text(typed.secret),
        typed.folder,
        answer_key=key if typed.answer_key or key.exists() else None,
    )
    print(table[["student", "marks", "problem", "file"]].to_string(index=False, na_rep=""))
    print(f"Wrote {dk.export(table, output, overwrite=typed.overwrite)}")


def _answer_key(typed: Namespace) -> Path:
    beside_secret = typed.secret.with_name(f"{typed.secret.stem}_key.json")
    return (typed.answer_key or beside_secret).expanduser()


def _keep_apart(written: Sequence[AnyPath | None], read: Sequence[AnyPath]) -> None:
    """Refuse to write to a file that is also read, by whatever name or link."""
    for output, source in product(filter(None, written), read):
        first, second = Path(output).expanduser(), Path(source).expanduser()
        if first.exists() and second.exists() and first.samefile(second):
            raise ValueError(f"Writing {output} would replace {source}. Give it another name.")


def _text(path: Path) -> str:
    try:
        return path.expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as plain text, in UTF-8.") from None
