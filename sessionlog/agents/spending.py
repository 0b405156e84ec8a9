"""What a session spent, summed as coarsely as still tells the local day and the price."""

import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A quarter of an hour, which lies within one day in any time zone; a model; the largest of
# `_TIERS` that each call's input exceeded, or zero.
type Key = tuple[int, str, int]
# The five counts of `Parser.spend`, the recorded dollars, and prompts.
type Spending = dict[Key, list[float]]
type Calls = dict[str, tuple[float, Key, Sequence[int]]]  # Each one's time, key and counts.

DOLLARS, PROMPTS = 5, 6
SLOT_SECONDS = 900
_TIERS = (272_000, 256_000, 200_000, 128_000)  # Vendors charge more above these.


def key(moment: float, model: str, context: int) -> Key:
    slot = int(moment // SLOT_SECONDS)
    if context <= _TIERS[-1]:
        return slot, model, 0
    return slot, model, next(tier for tier in _TIERS if context > tier)


def add(spending: Spending, key: Key, amounts: Sequence[float]) -> None:
    held = spending.get(key)
    spending[key] = list(map(operator.add, held, amounts, strict=True) if held else amounts)


def of_prompts(spending: Spending, moments: Sequence[float]) -> list[tuple[float, Key]]:
    """Each counts for the model that answered it, or else the last one."""
    calls, keyed = list(spending), []
    nth = 0
    for moment in moments:
        slot = int(moment // SLOT_SECONDS)
        while nth < len(calls) - 1 and calls[nth][0] < slot:
            nth += 1
        keyed.append((moment, (slot, calls[nth][1] if calls else "", 0)))
    return keyed
