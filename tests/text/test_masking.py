import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionlog.text.masking import mask
from tests.support.builders import IN_FILES
from tests.support.chats import Claude
from tests.support.home import lines

_chance = random.Random(1)
PASS = "k7Qm2xVb9L"
HEX = _chance.randbytes(16).hex()
RANDOM = "".join(_chance.choices(string.ascii_letters + string.digits, k=44))


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("DB_PASS={}", "hunter22"),
        ("STRIPE_KEY={}", "hunter22"),
        ("SECRET_KEY_BASE={}", "hunter22"),
        ("API_KEY_OPENAI={}", HEX),
        ("export MAIL_PASSWORD={} && run", f"q;{PASS}"),
        ('password   = "{}"', "my hunter22"),
        ('password := "{}"', "hunter22"),
        ("'password' => '{}'", "hunter22"),
        ('{{"apiKey": "{}"}}', "hunter22"),
        ('{{\\"client_secret\\":\\"{}\\"}}', PASS),
        ('token: str = "{}"', PASS),
        ("ENV['SIGNING_KEY'] = '{}'", HEX),
        ("  MYSQL_ROOT_PASSWORD: {}\n  ports:", "swordfish"),
        ("POSTGRES_PASSWORD: {}", "mysecretpassword"),
        ("password: {}", "monkey"),
        ("Uid=sa;Pwd={};", PASS),
        ("DB_PASSWORD={}", "john.doe1985"),
        ("DB_PASSWORD={}", "Tr0ub4dor(3x"),
        ("SECRET_KEY = '{}'", "k$(7x2%s9@q4!w8z^m3&v6*b1n5-j0"),
        ('smtpPass = "{}"', PASS),
        ("define('DB_PASSWORD', '{}');", PASS),
        ("ENV DB_PASSWORD {}", PASS),
        ('get(url, auth=("bob", "{}"))', PASS),
        ("https://maps.example/js?key={}&v=3", HEX),
        ('"{}"', f'-----BEGIN PRIVATE KEY-----\\n" +\n  "{RANDOM[:20]}/{RANDOM[20:]}'),
        ("Server=db;Password={};Database=shop", PASS),
        ("GET /feed?token={}&page=2", HEX),
        ("- name: ADMIN_TOKEN\n    value: {}", PASS),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', PASS),
        ("+- name: DB_PASSWORD\n+  value: {}", PASS),
        (" - name: DB_PASSWORD\n-  value: {0}\n+  value: {0}", PASS),
        ('+  "name": "DB_PASSWORD",\n+  "value": "{}"', PASS),
        ("    11→- name: DB_PASSWORD\n    12→  value: {}", PASS),
        ("password: |\n  {}", PASS),
        (" password: |\n-  {0}\n+  {0}", PASS),
        ('password =\n    "{}"', PASS),
        ('variable "db_password" {{\n  type = string\n  default = "{}"\n}}', PASS),
        ("db.example:5432:shop:admin:{}", PASS),
        ("mysql -h db \\\n  -p{}", PASS),
        ("<password>{}</password>", PASS),
        ("**API key**: `{}`", PASS),
        ("the password is {}.", "hunter22"),
        ("here is the token {}", HEX),
        ("curl -u admin:{} localhost", "hunter22"),
        ("mysql -h db -p{}", "hunter22"),
        ("podman login -u me -p {} registry", PASS),
        ("mongosh --password {}", PASS),
        ("ALTER USER app IDENTIFIED BY '{}';", PASS),
        ("Cookie: {}", "a=b; session=hunter22"),
        ("Authorization: Bearer {}", "hunter22hunter22"),
        ("Authorization: Token {}", HEX),
        ("redis://:{}@cache", "hunter22"),
        ("https://{}@git.example/shop", HEX),
        ("first\\n{}", f"ghp_{RANDOM[:36]}"),
        ("{}", f"dop_v1_{HEX}{HEX}"),
        ("{}", f"AKIA{RANDOM[:16].upper()}"),
        ("{}", RANDOM),
        ("{}", "-----BEGIN RSA PRIVATE KEY-----\nhunter22\n-----END RSA PRIVATE KEY-----"),
        ("{}\nThe output was cut. Why?", f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{HEX}"),
    ],
)
def test_a_credential_is_masked_and_nothing_around_it(form, secret):
    assert mask(form.format(secret)) == form.format("REDACTED")


@pytest.mark.parametrize(
    "text",
    [
        "Fix the token refresh and the password reset",
        "if token == expected:",
        "def check(token: string",
        "fn open(password: &str, secret: Option<String>)",
        "max_tokens = 4096",
        "input_token_cost: 0.000003,",
        "sort_key = len",
        "token = response.json()['token']",
        "connect(password=password, api_key=config.apiKey)",
        'secret: "{{ .Env.APP_SECRET }}"',
        "export API_KEY=${SERVICE_KEY}",
        "GITHUB_TOKEN=<your token>",
        "persist-credentials: true",
        "HEAD on feature/auth: b638223",
        "Basic non-interactive execution",
        "docker run -u root:root image",
        "def connect(password=pw):",
        "http://localhost:3000?email=a@b.example",
        '"jsonwebtoken": "^10.10.2"',
        'STORAGE_KEY = "todo-app-state"',
        "Basic HTML5/CSS3/JS",
        "--- PASS: TestParse2Files (0.01s)",
        "  password: newPassword",
        "docker run -u 1000:1000 image",
        "commit 9b760699601db405663f17ee1f7f6f0fce398a8b",
        "TestMigrateV2SchemaKeepsRowsAfter10Retries",
        "pip install sk-learn-extra-estimators",
        "grep -l '-----BEGIN PRIVATE KEY-----' *.pem\nThen delete those files.",
    ],
)
def test_ordinary_text_is_not(text):
    assert mask(text) == text


@given(
    st.lists(
        st.sampled_from(["token", "password", "=", ": ", '"', "'", "\\", " ", "\n", "sk-", PASS])
        | st.text(max_size=3)
    ).map("".join)
)
def test_masking_only_ever_replaces_stretches_of_the_text(text):
    at = 0
    for kept in mask(text).split("REDACTED"):
        at = text.index(kept, at) + len(kept)


@pytest.mark.parametrize("padding", [0, 60, 75, 180, 192])
@pytest.mark.parametrize("form", ["use sk-ant-api03-{} now", "- name: DB_PASSWORD\n  value: {}"])
def test_a_title_is_masked_before_it_is_cut(home, padding, form):
    home.hook(chat := Claude(home).turn("a " * (padding // 2) + form.format(RANDOM[:20])))
    exported = home.ok("sessionlog", "export", chat.id, "--format", "json")
    for title in (lines(chat.folder)[0], json.loads(exported)["session"]["title"]):
        assert RANDOM[:3] not in title and "sk-" not in title


@pytest.mark.parametrize("builder", IN_FILES)
@pytest.mark.parametrize("in_title", [False, True])
def test_a_secret_overwritten_in_place_is_gone_even_after_another_turn(home, builder, in_title):
    chat = builder(home)
    chat.raw(b" " * 9000 + b"\n")
    if not in_title:
        chat.turn("first")
    home.hook(chat.turn("log in with zanzibar").turn("filler " * 2000))
    assert home.found("zanzibar") == home.listed(chat.folder) == [chat.id]
    with chat.path.open("r+b") as file:
        content = file.read().replace(b"zanzibar", b"XXXXXXXX")
        file.seek(0)
        file.write(content)
    home.hook(chat.turn("one more"))
    assert "zanzibar" not in lines(chat.folder)[0]
    for command in (
        ["ccs"],
        ["ccs", "log", "in"],
        ["sessionlog", "preview", chat.id],
        ["resume", "-l"],
    ):
        assert "zanzibar" not in home.ok(*command, cwd=chat.folder)
    assert home.found("XXXXXXXX") == [chat.id]
