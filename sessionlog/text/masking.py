"""Masking anything that looks like a credential, and leaving code and prose as they are.

Compiling a pattern is the costly part, so each has cues: a lower-cased text that holds none of
them never pays for it.
"""

import re

from sessionlog.text import key_formats, secret_values
from sessionlog.text.secret_values import NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # Gives as much of a match's group `secret` as is one.
    Judge = Callable[[re.Match[str]], str]

MASK = "REDACTED"


def _always(found: re.Match[str]) -> str:
    return found["secret"]


def _if(test: Callable[[str], bool]) -> Judge:
    return lambda found: found["secret"] if test(found["secret"]) else ""


def _named(found: re.Match[str]) -> str:
    return found["secret"] if secret_values.is_secret(found["name"], found["secret"]) else ""


def _assigned(found: re.Match[str]) -> str:
    return _named(found) if found["quote"] else secret_values.unquoted_secret(found)


_GIVEN = _if(secret_values.is_given)
_UNUSUAL = _if(secret_values.is_unusual)
_GENERATED = _if(secret_values.is_generated)

_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_AT_A_NAME = r"(?=[pPsStTcCaAeEmMlLkK_-])"  # Lets the engine pass over other letters quickly.
_WORD = r"[\"']?(?P<secret>[^\s\"'`]{4,2000})"
_ASSIGNMENT = (
    # After the name: closing quotes, brackets or Markdown, then a type, then the operator.
    rf"{_AT_A_NAME}(?P<name>{NAME})\\?[\"'`]?\]?\*{{0,2}}"
    r"(?:: ?&?[sS]tr(?:ing)?(?= =))?[ \t]{0,40}"
    r"(?P<operator>=>|:=|=(?!=)|:(?![:/]))\*{0,2}[ \t]{0,40}(?P<quote>\\?[\"'`])?"
    r"(?P<secret>(?(quote)[^\n]{1,400}?(?=(?P=quote))|[^\s\"'`]{1,400}))"
)
_BREAK = r"(?:[\s\"',]|\\[rn]|\+\s){1,40}"  # In code, each line can be a string of its own.
_PRIVATE_KEY = (
    r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:"
    r"(?:(?!-----BEGIN)[^\"'`]){0,20000}?-----END [A-Z ]+-----"
    # One that is never closed takes only its headers and its lines of base64.
    rf"|(?:{_BREAK}[\w-]+: [^\n\\]+){{0,4}}(?:{_BREAK}[A-Za-z0-9+/=]{{20,}})+"
    rf"(?:{_BREAK}[A-Za-z0-9+/]+=+)?))"
)
_OPTIONS = r"(?:[^\n]|(?<=\\)\n){0,200}?"  # A backslash carries a command on to the next line.
_COMMANDS = (
    rf"(?:(?:mysql|mariadb)\w*\b{_OPTIONS}\s-p|sshpass -p ?|redis-cli\b{_OPTIONS}\s-a "
    rf"|\b(?:docker|podman|az|oc) login\b{_OPTIONS}\s-p )"
)
# In a diff a line starts with a sign, and in a file that an agent has read with a number.
_NEXT_LINE = r"[ \t\r]{0,40}\n(?: {0,8}\d{1,7}[→\t:]|[+-])?[ \t]{0,60}"
# A variable in two parts, as Kubernetes and ECS write them.
_NAME_PART = rf"name[\"']?: *[\"']?(?P<name>[\w.-]{{1,100}})[\"']?,?(?:{_NEXT_LINE}| +)"
_VALUE_PART = r"[\"']?value[\"']?: *"
_BELOW_ITS_NAME = [
    rf"{_AT_A_NAME}(?P<name>{NAME}){start}{old}{_NEXT_LINE}{value}"
    for start, value in (
        (r": [|>]-?", r"(?P<secret>[^\s\"'`:]{4,2000})(?=\s|$)"),
        (r"[\"']? ?[=:](?: \()?", r"[\"'](?P<secret>[^\s\"']{4,2000})[\"'](?! ?:)"),
        (r'" \{[^{}]{0,400}?', r'default += "(?P<secret>[^\n"]{4,400})"'),  # Terraform
    )
    for old in ("", rf"{_NEXT_LINE}(?:default += )?[\"']?{MASK}\S{{0,2}}")
]

# Each is its cues, its pattern, and its judge.
_SHAPES: tuple[tuple[tuple[str, ...], str, Judge], ...] = (
    (("private key",), _PRIVATE_KEY, _always),
    # Addresses and headers
    (("://",), r"://[^\s/:@]{0,100}:(?!\d+[?#])(?P<secret>[^\s/]{1,200})@", _GIVEN),
    (("://",), r"://(?P<secret>[\w-]{16,200})(?::[\w-]*)?@", _GENERATED),
    (
        ("bearer ", "basic "),
        r"(?i)\b(?:bearer|basic(?= \S{16})) (?P<secret>[\w.~+/=-]{12,})",
        _UNUSUAL,
    ),
    (
        ("authorization",),
        r"(?i)authorization\\?[\"']?: *\\?[\"']?(?:\w+ )?(?P<secret>[\w.~+/=-]{12,})",
        _UNUSUAL,
    ),
    (("cookie:",), r"(?i)cookie: *(?P<secret>[\w.-]+=[^\n\"']+)", _always),
    (("key=", "sig="), r"[?&](?:key|sig)=(?P<secret>[\w%+/=-]{16,})", _UNUSUAL),
    # Commands
    (
        ("-u ", "--user "),
        r"(?s)(?:curl|wget|http).{0,300}? (?:-u|--user) "
        r"[\"']?[\w.@-]+:(?!\d+\b)(?P<secret>[^\s\"']{4,})",
        _GIVEN,
    ),
    (("mysql", "mariadb", "sshpass", " login", "redis-cli"), _COMMANDS + _WORD, _GIVEN),
    (("--passw",), rf"--passw(?:or)?d +(?!-|(?:flag|option|argument)\b){_WORD}", _GIVEN),
    (
        ("identified ", "password '"),
        r"(?i)(?:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+) password) "
        r"'(?P<secret>[^'\n]+)'",
        _GIVEN,
    ),
    # Code and settings
    (_NAME_CUES, _ASSIGNMENT, _assigned),
    (
        ("secret_", "token_", "key_", "password_"),  # One of several, as in `API_KEY_OPENAI`.
        r"(?:SECRET|TOKEN|KEY|PASSWORD)(?:_[A-Z0-9]{1,20}){1,3}(?<!_ID)[\"']? ?[=:] ?" + _WORD,
        _if(secret_values.is_key),
    ),
    (
        ("pass", "pwd"),  # As words of their own, these mostly mean something else.
        r"(?:\b(?i:pwd|pass)|(?<=[a-z])P(?:ass|wd))(?:=|[\"']? ?[=:] ?[\"'])"
        r"(?!/)(?P<secret>[^\s\"'`;(\[]{6,200})(?![(\[])",
        _UNUSUAL,
    ),
    (
        ("password", "secret", "token", "_key"),
        r"(?:ENV |\([\"'])[A-Z_]{0,60}(?:PASSWORD|SECRET|TOKEN|_KEY)(?: |[\"'], ?)" + _WORD,
        _UNUSUAL,
    ),
    (("auth",), r"[Aa]uth=?\([\"'][^\"']{1,100}[\"'], ?[\"'](?P<secret>[^\"']{4,200})", _UNUSUAL),
    # Values that stand on a later line than their name. A diff has the old one and the new.
    (("value",), _NAME_PART + _VALUE_PART + _WORD, _named),
    (("value",), rf"{_NAME_PART}{_VALUE_PART}.{{0,400}}{_NEXT_LINE}{_VALUE_PART}{_WORD}", _named),
    *((_NAME_CUES, pattern, _named) for pattern in _BELOW_ITS_NAME),
    (
        (":5432:", ":*:"),  # A line of `.pgpass`.
        r"[\w*]:(?:5432|\*):[\w*-]{1,64}:[\w*.@-]{1,64}:(?P<secret>[^\s\"'`:]{4,200})",
        _GIVEN,
    ),
    (("</",), r"<(?P<name>[\w:-]{1,100})>(?P<secret>[^<\n]{4,400})</(?P=name)>", _named),
    # Sentences, and arguments that follow their name
    (
        ("passw", "passphrase"),
        r"(?i)(?<![\w/])pass(?:word|phrase)(?: is| to)? [\"'`]?"
        r"(?P<secret>[^\s\"'`\\]{5,199}[^\s\"'`\\.,;:)])",
        _UNUSUAL,
    ),
    (
        _NAME_CUES,
        rf"{_AT_A_NAME}(?<!/)(?:{NAME}|\b[Kk]ey)(?:[\"'],| is|:)? [\"'`]?"
        r"(?P<secret>[\w+/=-]{16,})",
        _if(secret_values.is_key),
    ),
)
_LONG_RUN = r"(?<![\w+%-])(?P<secret>[A-Za-z0-9+]{32,}={0,2})"


def mask(text: str) -> str:
    lowered = text.lower()
    for pattern in key_formats.possibly_in(text):
        text = _masked(text, pattern, _always)
    for cues, pattern, judge in _SHAPES:
        if any(cue in lowered for cue in cues):
            text = _masked(text, pattern, judge)
    if max(map(len, text.split()), default=0) >= 32:
        text = _masked(text, _LONG_RUN, _if(secret_values.is_random))
    return text


def _masked(text: str, pattern: str, judge: Judge) -> str:
    search = re.compile(pattern).search
    kept, done, at = [], 0, 0
    while found := search(text, at):
        start = found.start("secret")
        if secret := judge(found):
            kept += [text[done:start], MASK]
            done = at = start + len(secret)
        else:  # What was taken for a value can hold the next name.
            at = start if start > found.start() else found.end()
    return "".join([*kept, text[done:]])
