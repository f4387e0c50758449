"""The options, declared once for the Setup sheet, the command line, Python and the manual."""

from clustersheet.options.declaration import DECLARED, Option, Options
from clustersheet.options.kinds import ALL_REAL, Choice, fold, split_code
from clustersheet.options.parsing import Given, from_keywords, parse_options

__all__ = [
    "ALL_REAL",
    "DECLARED",
    "Choice",
    "Given",
    "Option",
    "Options",
    "fold",
    "from_keywords",
    "parse_options",
    "split_code",
]
