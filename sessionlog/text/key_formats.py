"""The keys that give themselves away by their start, by who issues them."""

import re

# What follows a prefix that ordinary names can have too: a run with a digit or a capital.
_RUN = r"(?=[\w-]{0,60}[0-9A-Z])(?![a-z_-]{1,60}\d{0,2}(?![\w-]))[\w-]{16,}"
_LETTERS_AND_DIGITS = r"(?=[a-z]*[0-9A-Z]|[a-z]{24})[A-Za-z0-9]{16,}"

# Each is the prefixes, and the pattern of what follows one.
FORMATS = {
    "1Password": (("ops_",), r"eyJ[\w+/=-]{40,}"),
    "age": (("AGE-SECRET-KEY-1",), r"[0-9A-Z]{40,}"),
    "Anthropic, OpenAI and their like": (("sk-",), _RUN),
    "Atlassian": (("ATATT3",), r"[\w=-]{40,}"),
    "AWS": (("AKIA", "ASIA"), r"[0-9A-Z]{16}\b"),
    "Databricks": (("dapi",), r"[0-9a-f]{32}"),
    "DigitalOcean": (("dop_v1_", "doo_v1_", "dor_v1_"), r"[0-9a-f]{32,}"),
    "Docker Hub": (("dckr_pat_", "dckr_oat_"), r"[\w-]{20,}"),
    "Doppler": (("dp.pt.", "dp.st."), r"[\w.-]{30,}"),
    "GitHub": (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _LETTERS_AND_DIGITS),
    "GitHub, fine-grained": (("github_pat_",), _RUN),
    "GitLab": (("glpat-", "glrt-", "gldt-"), r"[\w.-]{19,}[\w-]"),
    "Google": (("AIza", "GOCSPX-"), r"[\w-]{24,}"),
    "Google OAuth": (("ya29.", "1//0"), r"[\w.-]{29,}[\w-]"),
    "Grafana": (("glsa_", "glc_"), r"[\w+/=]{30,}"),
    "Groq": (("gsk_",), _LETTERS_AND_DIGITS),
    "HashiCorp Vault": (("hvs.", "hvb."), r"[\w-]{24,}"),
    "Hugging Face": (("hf_",), _LETTERS_AND_DIGITS),
    "JSON Web Token": (("eyJ",), r"\w[\w-]{7,2000}+\.[\w-]{8,}(?:\.[\w-]*)?"),
    "Linear": (("lin_api_",), _LETTERS_AND_DIGITS),
    "Notion": (("ntn_",), _LETTERS_AND_DIGITS),
    "npm": (("npm_",), _LETTERS_AND_DIGITS),
    "Perplexity": (("pplx-",), _LETTERS_AND_DIGITS),
    "PyPI": (("pypi-",), r"AgE[\w-]{20,}"),
    "Replicate": (("r8_",), _LETTERS_AND_DIGITS),
    "SendGrid": (("SG.",), r"[\w-]{16,100}\.[\w-]{16,}"),
    "Sentry": (("sntrys_", "sntryu_"), r"[\w+/=]{30,}"),
    "Shopify": (("shpat_", "shpss_", "shpca_", "shppa_"), r"[0-9a-fA-F]{32}"),
    "Slack": (("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"), r"\d[\w-]{10,}"),
    "Stripe": (("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z0-9]{12,}"),
    "Supabase": (("sbp_", "sb_secret_"), _RUN),
    "Tailscale": (("tskey-",), _RUN),
    "xAI": (("xai-",), _LETTERS_AND_DIGITS),
    "Discord webhook": (("discord.com/api/webhooks/",), r"\d+/[\w-]{20,}"),
    "Slack webhook": (("hooks.slack.com/services/",), r"[\w/]{12,}"),
}


def possibly_in(text: str) -> list[str]:
    """The pattern for each prefix that the text holds."""
    return [
        # In a quoted string, the letter before a key can be that of an escape.
        rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?P<secret>{re.escape(prefix)}{rest})"
        for prefixes, rest in FORMATS.values()
        for prefix in prefixes
        if prefix in text
    ]
