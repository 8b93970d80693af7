"""Cells that hold a spreadsheet's trouble, such as #VALUE!, and not a person's answer."""

import re
from collections.abc import Sequence

from difkit.basics.cells import EMPTY_WORDS, MERGED_CELL, UNSAVED_FORMULA, distinct, fold
from difkit.basics.words import counted, listed
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need
from difkit.reading.table import Table

_ERROR = re.compile(r"#[a-z/0_ ]{3,20}[!?]")  # #DIV/0!, #NAME?, #WERT! and so on
_CAUSES = {
    UNSAVED_FORMULA: "a formula whose result is not saved. Open the file in Excel and save it.",
    MERGED_CELL: "a cell that is merged across columns. Unmerge it, and fill in each column.",
}


def screen_error_cells(table: Table, names: Sequence[str], missing: MissingCodes) -> None:
    errors = {}
    for name in (name for name in names if table[name].dtype.kind == "O"):
        texts = (fold(v) for v in distinct(table[name])[1] if isinstance(v, str) and "#" in v)
        allowed = EMPTY_WORDS | missing.of_item(name)
        if found := [text for text in texts if _ERROR.fullmatch(text) and text not in allowed]:
            errors[name] = found
    if not errors:
        return
    name, (text, *_) = next(iter(errors.items()))
    spelled, place = table.first_cell(name, text)
    count = sum(int(table[n].astype(object).map(fold).isin(errors[n]).sum()) for n in errors)
    cause = _CAUSES.get(spelled, f"Excel's error {spelled}. Mend the formula behind it.")
    raise Need(
        f"In {place}, {name!r} holds {cause} Such trouble is in {counted(count, 'cell')} of "
        f"{listed(errors, 5)}. To count them as no answer, pass missing={spelled!r}.",
        missing=missing.with_item_codes(errors),
    )
