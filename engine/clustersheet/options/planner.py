"""The planner's options."""

from collections.abc import Iterable
from dataclasses import dataclass

from clustersheet.errors import OptionError, quoted
from clustersheet.options.declaration import DECLARED, Options, declared, option
from clustersheet.options.kinds import Amount, Names, Whole
from clustersheet.options.parsing import Given, parse_values

MOST_SIZES = MOST_GROUPS = 12


@dataclass(frozen=True)
class Sizes:
    allowed: str = f"up to {MOST_SIZES} whole numbers from 5 to 999, separated by commas"

    def parse(self, value: object) -> tuple[int, ...]:
        sizes = sorted({Whole(5, 999).parse(each) for each in Names().parse(value)})
        if not 0 < len(sizes) <= MOST_SIZES:
            raise OptionError(f"{quoted(value)} is not {self.allowed}.")
        return tuple(sizes)

    def show(self, value: Iterable[int]) -> str:
        return ", ".join(map(str, value))


@dataclass(frozen=True)
class Shares:
    allowed: str = "a number above 0 for each group, separated by commas"

    def parse(self, value: object) -> tuple[float, ...]:
        return tuple(map(Amount(0.001, 100_000).parse, Names().parse(value)))

    def show(self, value: Iterable[float]) -> str:
        return ", ".join(f"{each:g}" for each in value)


@dataclass(frozen=True)
class PlanOptions:
    groups: int = option(3, "Expected groups", Whole(2, MOST_GROUPS), "How many groups you expect.")
    shares: tuple[float, ...] = option(
        (), "Relative sizes", Shares(), "For unequal groups, such as 60, 30, 10. Blank means equal."
    )
    separation: float = option(
        4.0,
        "Separation Δ",
        Amount(0, 50),
        "The distance between the nearest two centers, in SDs within groups: the root of the sum "
        "of d² over the variables. Four variables with d = 2 give 4.",
    )
    variables: int = option(4, "Variables", Whole(1, 50), "How many you will cluster on.")
    per_group: tuple[int, ...] = option(
        (10, 20, 30, 50, 100), "Cases per group", Sizes(), "The average group sizes to try."
    )
    power: float = option(
        0.8, "Wanted power", Amount(0.5, 0.99), "The chance of finding evidence of groups."
    )
    studies: int = option(
        100, "Simulated studies", Whole(20, 10_000), "For each size. More are slower but surer."
    )
    seed: int = option(
        Options.seed, "Random seed", DECLARED["seed"].kind, "The same seed gives the same plan."
    )


PLANNED = declared(PlanOptions)


def parse_plan(given: Iterable[Given]) -> PlanOptions:
    values, _, problems = parse_values(given, PLANNED)
    n_shares = len(values.get("shares", ()))
    if n_shares and values.setdefault("groups", min(max(n_shares, 2), MOST_GROUPS)) != n_shares:
        problems.append(
            "Relative sizes (--shares) needs one number for each of the expected groups, of "
            f"which there can be 2 to {MOST_GROUPS}. It has {n_shares}."
        )
    if problems:
        raise OptionError("\n".join(problems))
    return PlanOptions(**values)
