"""Comparing folders by what they are. On a Mac, case and an accent's form are only spelling."""

import os


def same(one: str, other: str) -> bool:
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False


def lies_in(folder: str, top: str) -> bool:
    while not same(folder, top):
        folder, name = os.path.split(folder)
        if not name:
            return False
    return True


def spellings(path: str) -> list[str]:
    """Finder names a folder with its accents apart, and an agent can record them joined."""
    if path.isascii():
        return [path]
    from unicodedata import normalize

    return list(dict.fromkeys([path, normalize("NFC", path), normalize("NFD", path)]))


def folded(path: str) -> str:
    """The same for all spellings of a path, and for some paths that only look alike."""
    if path.isascii():
        return path.lower()
    from unicodedata import normalize

    return normalize("NFC", path).lower()
