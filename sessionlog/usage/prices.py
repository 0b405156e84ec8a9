"""List prices, from the data that genai-prices is shipped with. Nothing is fetched."""

import marshal
import os
from contextlib import suppress
from importlib.machinery import PathFinder

from sessionlog.system import atomic, folders, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

type Rates = tuple[float, ...]  # Dollars a token, for each of the counts of `Parser.spend`.


class Prices:
    """Loading that data takes several times as long as a report, so each answer is kept."""

    def __init__(self) -> None:
        spec = PathFinder.find_spec("genai_prices")
        installed = os.stat(spec.origin) if spec and spec.origin else None
        self._edition = installed and (installed.st_ino, installed.st_mtime_ns)
        self._known: dict[tuple[str, int, int], Rates | None] = {}
        with suppress(EOFError, ValueError, TypeError):
            edition, known = marshal.loads(lines.read_bytes(_path()))
            self._known = known if edition == self._edition else {}
        self._saved = len(self._known)

    def rates(self, model: str, moment: float, tier: int) -> Rates | None:
        """On that day, for a call whose input just exceeds `tier` tokens."""
        key = model, int(moment // 86_400), tier
        if key not in self._known:
            self._known[key] = _look_up(*key)
        return self._known[key]

    def save(self) -> None:
        if len(self._known) > self._saved:
            with suppress(OSError), atomic.Lock(f"{_path()}.lock"):
                atomic.write(_path(), [marshal.dumps((self._edition, self._known))])


def _path() -> str:
    return folders.cache("prices")


def _look_up(model: str, day: int, tier: int) -> Rates | None:
    """A router's name for a model has the vendor's own after a slash."""
    from datetime import UTC, datetime

    from genai_prices import Usage, calc_price

    noon = datetime.fromtimestamp((day + 0.5) * 86_400, UTC)
    for name in dict.fromkeys(filter(None, [model, model.rpartition("/")[2]])):
        with suppress(LookupError):
            price = calc_price(Usage(), name, genai_request_timestamp=noon).model_price
            if price.input_mtok is not None:
                written = price.cache_write_mtok or price.input_mtok
                sent, output, read, write, for_an_hour = (
                    _at(tier, each)
                    for each in (
                        price.input_mtok,
                        price.output_mtok,
                        price.cache_read_mtok or price.input_mtok,
                        written,
                        price.cache_write_1h_mtok or written,
                    )
                )
                return sent, output, read, write, for_an_hour - write
    return None


def _at(tier: int, price: Any) -> float:
    """A price is of a million tokens, and can have tiers."""
    reached = [each.price for each in getattr(price, "tiers", ()) if each.start <= tier]
    return float(reached[-1] if reached else getattr(price, "base", price) or 0) / 1e6
