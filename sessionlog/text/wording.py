"""Times and numbers as people read them."""

import time


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("y", 31_536_000), ("mo", 2_592_000), ("d", 86_400), ("h", 3600)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{int(seconds // 60)}m" if seconds >= 60 else "now"


def clock(moment: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(layout, time.localtime(moment)) if 0 < moment < 1e11 else ""


def iso(moment: float) -> str | None:
    from datetime import UTC, datetime

    if not moment:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def compact(number: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size * 0.9995:
            return f"{number / size:.{1 if number < 9.95 * size else 0}f}{unit}"
    return str(int(number))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(cost: float | None, is_estimate: bool = False) -> str:
    if cost is None:
        return "?"
    return f"{'~' if is_estimate else ''}${cost:,.{4 if 0 < cost < 0.01 else 2}f}"
