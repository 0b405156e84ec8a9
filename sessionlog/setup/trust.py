"""Whether an agent that wants its hooks approved has been given that approval."""

from sessionlog.agents.abilities import Hooks
from sessionlog.setup.installer import Installer
from sessionlog.setup.pieces import Piece


def _approval(hooks: Hooks, piece: Piece) -> str:
    places = hooks.shared.places(piece.path) if hooks.shared else []
    return hooks.approval(piece.path, places)


def note_revoked(installer: Installer, hooks: Hooks, piece: Piece) -> None:
    """The approval that stands was of the command that we have just replaced."""
    if approval := _approval(hooks, piece):
        installer.remember(piece, revoked=approval)


def is_awaited(installer: Installer, hooks: Hooks, piece: Piece) -> bool:
    revoked = installer.installed.get(piece.path, {}).get("revoked")
    return bool(hooks.advice) and _approval(hooks, piece) in ("", revoked)
