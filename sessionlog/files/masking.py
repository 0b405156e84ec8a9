"""Masking anything that looks like a credential."""

from __future__ import annotations

import re

MASK = "REDACTED"

# Each is (what a lower-cased text must hold, pattern). Compiling a pattern is the costly part,
# so a title without the cue never pays for it. A first group is the part to keep.
_SHAPES = (
    (
        ("private key",),
        r"()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]+-----|\Z)",
    ),
    (
        ("sk-", "k_live", "k_test", "gh", "glpat", "xox", "npm_", "hf_", "pypi-", "whsec", "_pat_"),
        r"()\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_"
        r"|pypi-|whsec_)(?=[\w-]*[0-9A-Z]|\w{20})[\w-]{12,}",
    ),
    (("akia", "asia", "aiza"), r"()\b(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,})"),
    (("eyj",), r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?"),
    (("hooks.slack",), r"(hooks\.slack\.com/services/)[\w/]+"),
    (("://",), r"(://[^\s/:@]*:)[^\s/]{1,200}(?=@)"),
    (("bearer ", "basic "), r"(?i)(\b(?:bearer|basic) )(?=[a-z]*[\d_.~+/=-])[\w.~+/=-]{12,}"),
    (
        ("pass", "pwd", "secret", "token", "key", "credential"),
        r"(?i)((?:passw(?:or)?d|passphrase|pwd|secret|token|credentials?"
        r"|(?:api|access|private|secret|auth)[ _-]?key)\\?[\"']?"
        r"(?: ?[=:] ?(?![=:])|(?: is)? (?=[a-z]*\d)(?=\S{6})))"
        r"(?:\"[^\"\n]{4,200}\"|'[^'\n]{4,200}'|(?!(?<=: )[a-z]+(?:\s|$))[^\s\"',;]{4,})",
    ),
)
# A long run that mixes both cases and digits is random, whoever issued it.
_RANDOM = r"(?<![\w+-])(?=[\w+]*\d[\w+]*?\d)(?=[\w+]*[a-z])(?=[\w+]*[A-Z])[A-Za-z0-9+]{32,}={0,2}"


def mask(text: str) -> str:
    lowered = text.lower()
    for cues, pattern in _SHAPES:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, rf"\1{MASK}", text)
    if any(len(word) >= 32 for word in text.split()):
        text = re.sub(_RANDOM, MASK, text)
    return text
