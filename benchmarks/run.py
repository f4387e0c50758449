"""Prints the tables in docs/speed.md. Name those that you want, or none for all of them."""

import sys
import warnings

from features import features, growth
from formulas import formulas
from handover import handover
from latent_classes import classes, three_step
from recipe import parts, whole
from recovery import recovery
from surveys import surveys
from threadpoolctl import threadpool_limits

from methods import methods, profiles

TABLES = {
    each.__name__: each
    for each in (
        growth,
        whole,
        parts,
        methods,
        profiles,
        classes,
        three_step,
        features,
        surveys,
        handover,
        recovery,
        formulas,
    )
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in sys.argv[1:] or TABLES:
            TABLES[name]()
