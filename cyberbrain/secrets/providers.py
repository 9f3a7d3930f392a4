"""Tokens that are known by a provider's prefix.

Lengths are lower bounds, and looser than the real ones: providers lengthen their tokens, and a
token with its end cut off is still worth refusing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import filterfalse

from cyberbrain.secrets.patterns import RuleMatch, pattern
from cyberbrain.secrets.shapes import is_name, is_placeholder

_SHORTEST = 16
_EVERYDAY = (
    r"""["\[]?+(?:[0-9a-f]++|[\d:TZ.+-]++|(?:[a-z0-9]{1,11}+[-/.])++[a-z0-9]{1,11}+)[",\]]*+"""
)
_ALNUM = "[A-Za-z0-9]{%d,}"
_HEX = "[0-9a-fA-F]{%d,}"
_URL_SAFE = r"[\w-]{%d,}"
_DOTTED = r"[\w-]{4}[\w.=-]{%d,}(?<!\.)"
_BASE64 = r"[\w+/=-]{%d,}"

# Rule, prefixes, and what follows a prefix. Where two rows match, the earlier one gives the name.
_PROVIDERS = (
    # Code hosts, registries and CI
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM % 20),
    ("github-token", "github_pat_", _URL_SAFE % 22),
    (
        "gitlab-token",
        "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt-",
        _DOTTED % 14,
    ),
    ("gitlab-token", "GR1348941", _URL_SAFE % 20),
    ("atlassian-token", "ATATT ATCTT ATBB BBDC-", _BASE64 % 24),
    ("npm-token", "npm_", _ALNUM % 30),
    ("pypi-token", "pypi-", _URL_SAFE % 40),
    ("rubygems-token", "rubygems_", _HEX % 32),
    ("nuget-key", "oy2", "[a-z0-9]{43,}"),
    ("crates-token", "cio", r"[A-Za-z0-9]{32}\b"),
    ("clojars-token", "CLOJARS_", _ALNUM % 40),
    ("docker-token", "dckr_pat_ dckr_oat_", _URL_SAFE % 20),
    ("docker-swarm-token", "SWMTKN-1- SWMKEY-1-", _BASE64 % 40),
    ("packagist-token", "packagist_", _URL_SAFE % 40),
    ("octopus-key", "API-", "[A-Z0-9]{26,}"),
    ("jfrog-token", "AKCp cmVmdGtu", _ALNUM % 40),
    ("circleci-token", "CCIPAT_ CCIPRJ_", _URL_SAFE % 30),
    ("buildkite-token", "bkua_ bkct_", _ALNUM % 30),
    ("sonar-token", "squ_ sqp_ sqa_", _HEX % 32),
    ("sourcegraph-token", "sgp_", _URL_SAFE % 40),
    # Models
    ("anthropic-key", "sk-ant-", _URL_SAFE % 20),
    ("openai-key", "sk-proj- sk-svcacct- sk-admin-", _URL_SAFE % 20),
    ("openrouter-key", "sk-or-", _URL_SAFE % 24),
    ("model-api-key", "sk-", _URL_SAFE % 20),
    ("huggingface-token", "hf_ api_org_", _ALNUM % 30),
    ("groq-key", "gsk_", _ALNUM % 30),
    ("xai-key", "xai-", _ALNUM % 40),
    ("perplexity-key", "pplx-", _ALNUM % 32),
    ("replicate-token", "r8_", _ALNUM % 30),
    ("nvidia-key", "nvapi-", _URL_SAFE % 32),
    ("cerebras-key", "csk-", _ALNUM % 32),
    ("together-key", "tgp_v1_", _URL_SAFE % 32),
    ("fireworks-key", "fw_", _ALNUM % 22),
    ("langsmith-key", "lsv2_pt_ lsv2_sk_ ls__", _URL_SAFE % 30),
    ("pinecone-key", "pcsk_", _URL_SAFE % 32),
    ("tavily-key", "tvly-", _URL_SAFE % 24),
    ("firecrawl-key", "fc-", _HEX % 32),
    ("voyage-key", "pa-", r"[\w-]{43}(?![\w-])"),
    ("brave-search-key", "BSA", r"[\w-]{28}(?![\w-])"),
    ("jina-key", "jina_", _URL_SAFE % 40),
    ("wandb-key", "wandb_v1_", _URL_SAFE % 40),
    # Clouds and hosting
    ("aws-access-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("aws-bedrock-key", "ABSK bedrock-api-key-", _BASE64 % 60),
    ("aws-session-token", "IQoJb3JpZ2lu FwoGZXIvYXdz", _BASE64 % 40),
    ("google-api-key", "AIza", _URL_SAFE % 30),
    ("google-api-key", "AQ.Ab8", _URL_SAFE % 40),
    ("google-oauth-secret", "GOCSPX-", _URL_SAFE % 20),
    ("google-oauth-token", "ya29. 1//0", _DOTTED % 24),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _ALNUM % 40),
    ("heroku-key", "HRKU-", _URL_SAFE % 30),
    ("cloudflare-token", "cfut_ cfat_ cfk_", _ALNUM % 36),
    ("vercel-token", "vcp_ vck_ vci_ vca_ vcr_", _ALNUM % 24),
    ("netlify-token", "nfp_", _ALNUM % 30),
    ("fly-token", "fo1_ fm1r_ fm1a_ fm2_", _BASE64 % 40),
    ("render-key", "rnd_", _ALNUM % 24),
    ("pulumi-token", "pul-", _HEX % 40),
    ("tailscale-key", "tskey-", _URL_SAFE % 20),
    ("openshift-token", "sha256~", _URL_SAFE % 40),
    ("yandex-key", "AQVN y0_", _URL_SAFE % 35),
    # Chinese clouds and platforms
    ("alibaba-access-key", "LTAI", _ALNUM % 12),
    ("alibaba-access-key", "STS.", _ALNUM % 20),
    ("tencent-secret-id", "AKID IKID", _ALNUM % 28),
    ("volcengine-access-key", "AKLT AKTP", _URL_SAFE % 18),
    ("baidu-key", "bce-v3/", _BASE64 % 30),
    ("baidu-key", "ALTAK", _URL_SAFE % 18),
    ("huawei-access-key", "HPUA HST3", r"[A-Z0-9]{16}\b"),
    ("jd-cloud-key", "JDC_", "[A-Z0-9]{28,}"),
    ("modelscope-token", "ms-", r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    ("coze-token", "pat_ sat_", _ALNUM % 40),
    ("dingtalk-secret", "SEC", _HEX % 60),
    ("serverchan-key", "SCT", r"\d{3,8}T[A-Za-z0-9]{20,}"),
    # Secret stores and data
    ("vault-token", "hvs. hvb. hvr.", _URL_SAFE % 20),
    ("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED % 30),
    ("1password-token", "ops_eyJ", _BASE64 % 40),
    ("1password-secret-key", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}"),
    ("age-secret-key", "AGE-SECRET-KEY-", _ALNUM % 40),
    ("wallet-key", "xprv yprv zprv", _ALNUM % 100),
    ("databricks-token", "dapi", _HEX % 32),
    ("supabase-key", "sbp_ sb_secret_", _URL_SAFE % 24),
    ("planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED % 24),
    ("mongodb-atlas-key", "mdb_sa_sk_", _URL_SAFE % 32),
    ("elastic-key", "essu_", _BASE64 % 40),
    ("astra-token", "AstraCS:", r"[\w:]{20,}"),
    ("cockroach-key", "CCDB1_", _URL_SAFE % 40),
    ("neon-password", "npg_", _ALNUM % 12),
    ("neon-key", "napi_", _ALNUM % 48),
    ("aiven-password", "AVNS_", _URL_SAFE % 16),
    # Payments and commerce
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM % 16),
    ("webhook-secret", "whsec_", _BASE64 % 24),
    ("square-token", "sq0atp- sq0csp-", _URL_SAFE % 20),
    ("braintree-token", "access_token$production$", r"[\w$]{32,}"),
    ("shopify-token", "shpat_ shpss_ shpca_ shppa_", _ALNUM % 30),
    ("easypost-key", "EZAK EZTK", _ALNUM % 50),
    ("flutterwave-key", "FLWSECK", _URL_SAFE % 20),
    # Messaging and mail
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-", _URL_SAFE % 18),
    ("sendgrid-key", "SG.", r"[\w-]{16,64}\.[\w-]{16,}"),
    ("mailgun-key", "key-", r"(?<![\w-]key-)[0-9a-z]{32}\b"),
    ("brevo-key", "xkeysib- xsmtpsib-", _URL_SAFE % 40),
    ("resend-key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}"),
    ("mailersend-token", "mlsn.", _ALNUM % 30),
    ("twilio-key", "SK", r"[0-9a-f]{32}\b"),
    ("meta-token", "EAA", _ALNUM % 56),
    ("square-token", "EAAA", r"[\w-]{60}(?![\w+/=-])"),
    ("x-bearer-token", "AAAAAAAAAAAAAAAAAAAAA", r"[B-Z][A-Za-z0-9]{3,6}AAAA[\w%]{40,}"),
    # Monitoring and office tools
    ("sentry-token", "sntrys_ sntryu_", _BASE64 % 40),
    ("grafana-token", "glsa_ glc_ eyJrIjoi", _BASE64 % 30),
    ("new-relic-key", "NRAK- NRII- NRAA- NRIQ-", _URL_SAFE % 24),
    ("dynatrace-token", "dt0c01.", _DOTTED % 40),
    ("posthog-key", "phx_", _ALNUM % 36),
    ("linear-key", "lin_api_ lin_oauth_", _ALNUM % 30),
    ("notion-token", "ntn_ secret_", _ALNUM % 40),
    ("adobe-secret", "p8e-", _URL_SAFE % 32),
    ("figma-token", "figd_", _URL_SAFE % 30),
    ("airtable-token", "pat", r"[A-Za-z0-9]{14}\.[0-9a-f]{40,}"),
    ("hubspot-token", "pat-na1- pat-na2- pat-eu1-", _URL_SAFE % 30),
    ("postman-key", "PMAK- PMAT-", _URL_SAFE % 26),
    ("contentful-token", "CFPAT-", _URL_SAFE % 40),
    ("dropbox-token", "sl.", _DOTTED % 100),
    ("mapbox-token", "sk.eyJ", _DOTTED % 30),
    ("paseto-token", "v2.local. v4.local. v2.public. v4.public.", _URL_SAFE % 40),
)
_BY_PREFIX = {prefix: (rule, tail) for rule, row, tail in _PROVIDERS for prefix in row.split()}


def long_words(text: str) -> str:
    """The words long enough to hold a token, less the ids, hashes and times in every header."""
    words = [word for word in text.split() if len(word) >= _SHORTEST]
    return " ".join(filterfalse(pattern(_EVERYDAY).fullmatch, words))


def find_provider_tokens(text: str, suspects: str) -> Iterator[RuleMatch]:
    """Tokens with a known prefix, apart from placeholders and names that happen to start alike."""
    if not suspects:
        return
    for prefix in filter(suspects.__contains__, _BY_PREFIX):
        rule, tail = _BY_PREFIX[prefix]
        for match in pattern(f"{_opening(prefix)}({tail})").finditer(text):
            if not is_placeholder(match[1]) and not is_name(match[1]):
                yield RuleMatch(rule, *match.span())


def _opening(prefix: str) -> str:
    literal = re.escape(prefix)
    if len(prefix) > 3 and prefix[-1] == "_":
        return literal
    # Looking behind only after the literal lets the engine skip straight to it.
    return rf"{literal}(?:(?<![A-Za-z0-9]{literal})|(?<=%[0-9A-F]{{2}}{literal}))"
