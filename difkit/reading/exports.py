"""Exports of Qualtrics, Google Forms and Moodle, whose extra rows and columns are known."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from difkit.basics.cells import distinct, fold, per_cell, tidy
from difkit.basics.words import counted, listed
from difkit.reading.table import Table

_QUALTRICS_COLUMN = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration \(in seconds\)|finished"
    r"|responseid|recipient\w+|external(data)?reference|location(latitude|longitude)"
    r"|distributionchannel|userlanguage|q_\w+score|sc\d+|.+_text|.+_do(_\w+)?"
    r"|.+_((first|last) click|page submit|click count)"
)
_GOOGLE_COLUMN = re.compile(r"timestamp|email address|username|(total )?score")
_GOOGLE_POINTS = re.compile(r"(\S+) / (\S+)")  # "1.00 / 1"
_MOODLE_QUESTION = re.compile(r"q\. ?\d+ ?/[\d.,]+|response \d+")  # "Q. 3 /1.00"
_MOODLE_AVERAGES = ("overall average", "group average")


def unwrap_export(table: Table) -> Table:
    """The table without an export's extra rows, and with its extra columns marked as no items."""
    if table.frame.empty:
        return table
    names = [name.casefold() for name in table.names]
    if "responseid" in names and ("startdate" in names or "recordeddate" in names):
        return _qualtrics(table, names)
    if names[0] == "timestamp":
        return _google_forms(table, names)
    if ("state" in names or "status" in names) and any(map(_MOODLE_QUESTION.fullmatch, names)):
        return _moodle(table, names)
    return table


def _marked(table: Table, source: str, no_items: list[str]) -> Table:
    note = f"Took this for an export of {source}, in which these are no items: {listed(no_items)}."
    return replace(table, no_items=no_items, notes=[*table.notes, note])


def _qualtrics(table: Table, names: list[str]) -> Table:
    """Below the names stand the questions' wording and, in a CSV file, their import IDs."""
    ids = table.frame.iloc[:2, names.index("responseid")].map(fold).tolist()
    extra = [k for k, text in enumerate(ids) if text == "response id" or "importid" in text]
    if ids[0] == "response id":
        wording = map(tidy, table.frame.iloc[0])
        table = replace(table, labels=dict(zip(table.names, wording, strict=True)))
    table = table.without_rows(extra, f"{counted(len(extra), 'extra header row')}")
    if "distributionchannel" in names:
        channel = table.frame.iloc[:, names.index("distributionchannel")]
        trials = np.flatnonzero(channel.isin(["preview", "test"]))
        table = table.without_rows(trials, counted(len(trials), "preview or test response"))
    own = [name for name in table.names if _QUALTRICS_COLUMN.fullmatch(name.casefold())]
    return _marked(table, "Qualtrics", own)


def _google_forms(table: Table, names: list[str]) -> Table:
    """A quiz has three columns for each question: the answer, its [Score] and its [Feedback]."""
    frame = table.frame.copy(deep=False)
    graded = []
    for k in (k for k, name in enumerate(names) if name.endswith("[score]")):
        positions, values = distinct(frame.iloc[:, k])
        points = [_GOOGLE_POINTS.fullmatch(tidy(value)) for value in values]
        if any(found and found[2] != "0" for found in points):
            earned = [found[1].replace("--", "") if found else "" for found in points]
            frame.isetitem(k, per_cell(earned, positions, empty=""))
            graded.append(table.names[k])
    if graded:
        own = [name for name in table.names if name not in graded]
    else:
        own = [name for name in table.names if _GOOGLE_COLUMN.fullmatch(name.casefold())]
    return _marked(replace(table, frame=frame), "Google Forms", own)


def _moodle(table: Table, names: list[str]) -> Table:
    """The grades or the responses of a quiz. Rows of averages follow the attempts."""
    first_column: pd.Series = table.frame.iloc[:, 0].astype(object).map(fold)
    averages = np.flatnonzero(first_column.isin(_MOODLE_AVERAGES))
    table = table.without_rows(averages, f"{counted(len(averages), 'row')} of averages")
    is_question = map(_MOODLE_QUESTION.fullmatch, names)
    own = [name for name, found in zip(table.names, is_question, strict=True) if not found]
    return _marked(table, "Moodle", own)
