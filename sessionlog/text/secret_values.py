"""Telling a secret from the variable, type, placeholder or word that can stand in its place."""

import re

_KINDS_OF_KEY = "(?i:api|access|private|auth|secret|signing|encryption|master|license|account)"
# A word for a secret at the end of an identifier. `max_token_limit` ends in another.
NAME = (
    r"(?i:passw(?:or)?d|passphrase|[_-](?:pass|pwd)|secret|token|credentials?"
    rf"|{_KINDS_OF_KEY}[ _-]?key"
    r"|(?-i:_KEY)|(?<![a-z])auth)"
    r"(?i:[_-]?(?:base|value|data|b64|base64|prod|production|staging|dev|test|live|old|new|\d\d?))?"
)
_PASSWORD = r"(?i)(?:pass|pwd)[\w-]{0,18}$"
_STAND_IN = (
    r"(?i)[$%][a-z_]+%?|.*(?:\$[{(]|\{\{|%[sdvq(]\b|\.\.\.|…|\*\*\*|xxxx|redacted).*"
    r"|<.*>|\{\w*\}|\[.*\]|\(.*\)|(?:your|the)[ _-].*|https?://.*|[~^>=v]*\d+\.\d+\.\S*"
    r"|(?-i:~?\.{0,2}/[a-z.][a-z0-9._/-]*)"
)
_WORDS_OF_CODE = """auto await basic bearer bool boolean bytes char const default disabled empty
enabled false func function include invalid lambda missing none null number object omit optional
password read required same-origin self string text this true undefined unknown varchar write"""
# A variable's or a field's own name, as in `TOKEN = "access_token"`.
_NAME_AS_TEXT = r"[A-Z]+(?:_[A-Z]+)+|(?i:(?:access|refresh|api|client).?(?:token|key|secret))"
_EXPRESSION = r"[&*!]?[A-Za-z_]\w*(?:(?:\??\.|::|->)\w+)*(?:[(\[<{].*)?"
_PRONOUNCEABLE = r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*[jqxz][^aeiouypt])[a-z]{3,}"


def is_given(value: str) -> bool:
    """No variable, placeholder, path or word of a language."""
    if (
        len(value) >= 24
        and " " not in value
        and not value.startswith(("/", "http"))
        and _is_noise(value)
    ):
        return True
    is_a_word = value.lower().rstrip("?!;,.") in _WORDS_OF_CODE.split()
    return len(value) >= 4 and not is_a_word and not re.fullmatch(_STAND_IN, value)


def _is_noise(value: str) -> bool:
    """A generated password with punctuation can hold anything that marks a placeholder."""
    return len(re.findall(r"\d+", value)) >= 3 and is_generated(value)


def is_generated(value: str) -> bool:
    """Hexadecimal, or with letters and digits more mixed up than in any name."""
    if re.fullmatch(r"(?i)(?=.*\d)[0-9a-f-]{16,}", value):
        return not value.isdecimal()
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [piece for piece in pieces if re.fullmatch(_PRONOUNCEABLE, piece)]
    in_words, in_all = len("".join(words)), len("".join(pieces))
    is_of_one_kind = value.replace("_", "").replace("-", "").isalpha() and value.islower()
    return len(pieces) >= 4 and in_words < 0.65 * in_all and not is_of_one_kind


def is_unusual(value: str) -> bool:
    """No word of a sentence, and no number."""
    has_both = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return is_given(value) and (bool(has_both) or is_generated(value))


def is_random(run: str) -> bool:
    """Both cases and digits in no order: a key, whoever issued it. A hash has only one case."""
    has_both_cases = run != run.lower() and run != run.upper()
    return has_both_cases and len(re.findall(r"\d", run)) >= 2 and is_generated(run)


def is_key(value: str) -> bool:
    """For what merely follows a word such as "key", and so may be a name or a path."""
    is_long_run = len(value) >= 32 and value.isalnum() and is_unusual(value)
    has_words = re.search(r"[a-z]{3}[/_-][a-z]{3}", value) and not re.fullmatch("[0-9a-f-]+", value)
    return is_long_run or (is_given(value) and is_generated(value) and not has_words)


def is_secret(name: str, value: str) -> bool:
    """For a value that is known to be text, such as a quoted one."""
    if not (re.search(f"{NAME}$", name) and is_given(value)):
        return False
    if re.search(_PASSWORD, name):
        return not re.search(r"(?i) password\b|\bpassword ", value)  # Such as a form's label.
    if name.lower().endswith("auth"):
        return len(value) >= 12 and is_generated(value)
    if re.search(r"_KEY$", name) and not re.search(_KINDS_OF_KEY, name):  # Often a map's key.
        return is_unusual(value)
    is_a_name = re.fullmatch(_NAME_AS_TEXT, value)
    return not is_a_name and " " not in value and (len(value) >= 8 or is_unusual(value))


def unquoted_secret(found: re.Match[str]) -> str:
    """The secret at the start of an unquoted value, which in code is an expression instead."""
    text, name, start = found.string, found["name"], found.start("secret")
    before = text[max(0, start - 80) : found.end("name")]
    identifier = re.split(r"[^\w-]", before)[-1]
    in_an_address = before.removesuffix(identifier).endswith(("?", "&"))
    value = found["secret"].partition("\\n")[0]
    if in_an_address:
        value = value.partition("&")[0]
    is_tight = start == found.end("name") + 1 and found["operator"] == "="
    # In a shell, an `.env` file or an address, everything is text.
    is_text = is_tight and (identifier.isupper() or identifier.startswith("-") or in_an_address)
    if not is_text:
        value = re.split(r"[,;]\w[\w ]*=", value)[0]
    value = value.rstrip(",;:.)]}\\")
    if not is_secret(name, value):
        return ""
    if is_text and is_unusual(value) and not value.endswith(("(", "[")):
        return value
    if re.fullmatch(_EXPRESSION, value) and not value.isidentifier():
        return value if "(" not in value and is_generated(value) else ""
    if is_text or is_unusual(value):
        return value
    # A plain word counts only for a password, where it is all that follows, as in YAML.
    is_all = re.compile(r"(?m)[ \t\r]*(?:$| #)").match(text, start + len(value))
    is_setting = is_tight or found["operator"] == ":"
    names_one = re.search(
        r"[a-z](?:Pass|Secret|Token|Key)|_(?:pass|secret|token|key)|^[A-Z_]+$", value
    )
    is_password = re.search(_PASSWORD, name) or identifier.isupper()
    return value if is_all and is_setting and is_password and not names_one else ""
