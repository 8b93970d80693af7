from .document import report as report
from .spreadsheets import export as export
