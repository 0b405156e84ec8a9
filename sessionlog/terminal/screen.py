"""How the picker shares the terminal between its rows and its preview."""

from sessionlog.terminal import style as colours

_SIDE_BY_SIDE = 160  # Columns.
_SIDE_SHARE = 0.42


class Screen:
    def __init__(self) -> None:
        self.has_preview = True
        self.keeps_preview_below = False

    @property
    def columns(self) -> int:
        return colours.columns() or 80

    @property
    def _side(self) -> int:
        """The columns of a preview that stands at the side, and otherwise none."""
        if not self.has_preview or self.keeps_preview_below or self.columns < _SIDE_BY_SIDE:
            return 0
        return int(self.columns * _SIDE_SHARE)

    @property
    def list_width(self) -> int:
        return self.columns - (self._side + 2 if self._side else 0) - 3

    @property
    def preview_width(self) -> int:
        return (self._side or self.columns) - 1

    def preview_window(self, follows: bool) -> str:
        """As fzf's option has it."""
        place = f"right,{self._side},border-left" if self._side else "down,50%,border-top"
        showing = "nohidden" if self.has_preview else "hidden"
        return f"{place},{showing},wrap,noinfo,~4,{'follow' if follows else 'nofollow'}"
