import pytest

from sessionlog.files.masking import mask


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASS=hunter22",
        "STRIPE_KEY=hunter22",
        "SECRET_KEY_BASE=hunter22",
        'password   = "my hunter22"',
        'password := "hunter22"',
        "'password' => 'hunter22'",
        '{"apiKey": "hunter22"}',
        "the password is hunter22",
        "curl -u admin:hunter22 localhost",
        "mysql -h db -phunter22",
        "Cookie: a=b; session=hunter22",
        "Authorization: Bearer hunter22hunter22",
        "redis://:hunter22@cache",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter22\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_credential_is_masked(text):
    assert "hunter22" not in mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "Fix the token refresh and the password reset",
        "if token == expected:",
        "def check(token: string",
        "max_tokens = 4096",
        "sort_key = len",
        "docker run -u 1000:1000 image",
        "commit 9b760699601db405663f17ee1f7f6f0fce398a8b",
    ],
)
def test_ordinary_text_is_not(text):
    assert mask(text) == text
