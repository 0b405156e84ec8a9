"""`sessionlog doctor`: what is in order, and what is not."""

from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.setup import doctor
from sessionlog.text.cleaning import one_line

EXAMPLE = ""
OPTIONS: tuple[Option, ...] = ()


def run(_: Options) -> int:
    findings = doctor.examine()
    for level, message in findings:
        print(f"{level:5}  {one_line(message)}")
    return 1 if any(level == doctor.FAULT for level, _ in findings) else 0
