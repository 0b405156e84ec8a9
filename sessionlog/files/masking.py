"""Masking anything that looks like a credential."""

from __future__ import annotations

import re

MASK = "REDACTED"
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|auth)[ _-]?key"
    r"|(?<=\w)_(?:pass|pwd)|(?-i:_KEY))(?:_[a-z0-9]{1,20}){0,3}"
)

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
    (("-u ", "--user "), r"((?:^|\s)(?:-u|--user) [\"']?[\w.@-]+:)(?!\d+\b)[^\s\"']{4,}"),
    (("mysql", "mariadb"), r"((?:mysql|mariadb)\w*\b[^\n]{0,200}? -p)\S{4,}"),
    (("cookie:",), r"(?i)(cookie: *)[\w.-]+=[^\n\"']+"),
    (
        ("pass", "pwd", "secret", "token", "key", "credential"),
        # A name, then an assignment or something with a digit, then a value that is no plain word.
        rf"(?i)((?:{_SECRET_NAME})\\?[\"']?"
        r"(?:[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,40}|(?: is)? (?=[a-z]*\d)(?=\S{6})))"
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


def names_a_secret(name: str) -> bool:
    return bool(re.search(rf"(?i)(?:{_SECRET_NAME})$", name))
