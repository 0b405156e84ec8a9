"""Dates and ages as people type them."""

import time

_UNITS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 31_536_000}


def end_of(text: str) -> float:
    """Like `moment`, but a day counts whole."""
    return moment(text, end_of_day=True)


def moment(text: str, end_of_day: bool = False) -> float:
    """From a date, a time, `today`, `yesterday`, or an age such as `3d`."""
    import re
    from datetime import date, datetime, timedelta

    text = text.strip().lower()
    if age := re.fullmatch(r"(\d{1,6}) ?(mo|[mhdwy])[a-z]*(?: ago)?", text):
        return time.time() - int(age[1]) * _UNITS[age[2]]
    try:
        if text in ("today", "yesterday"):
            day = date.today() - timedelta(days=1 if text == "yesterday" else 0)
        elif parts := re.fullmatch(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)", text):
            day = date(int(parts[1]), int(parts[3]), int(parts[4]))
        else:
            return datetime.fromisoformat(text.upper()).timestamp()
        if end_of_day:
            day += timedelta(days=1)
        return datetime.combine(day, datetime.min.time()).timestamp()
    except ValueError, OverflowError:
        ways = "a date with the year first (2026-03-31), an age (3d, 2w), today or yesterday"
        raise ValueError(f"{text!r} is not {ways}") from None
