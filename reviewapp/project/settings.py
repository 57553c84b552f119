"""Django's settings. Operators change them through REVIEWAPP_* variables (docs/operations.md)."""

from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
import platformdirs
from django.http.request import split_domain_port

from reviewapp.project import data_folder, oidc
from reviewapp.project import variables as env

PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries templates, static and fixtures inside the package; a checkout, beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.text("DATA_DIR", platformdirs.user_data_dir("reviewapp")))
DATA_DIR = DATA_DIR.expanduser().resolve()
data_folder.create(DATA_DIR)

SECRET_KEY = env.text("SECRET_KEY") or data_folder.secret_key(DATA_DIR)
ADMIN_PASSWORD = env.text("ADMIN_PASSWORD")
TIME_ZONE = env.parsed("TIME_ZONE", "UTC", ZoneInfo, "a zone such as Europe/Paris").key
USE_I18N = False

# The address that people type. With https, a proxy in front holds the certificate.
PUBLIC_URL = urlsplit(env.url("URL", ("http", "https"), "https://review.example.org").lower())
if PUBLIC_URL.geturl() and not PUBLIC_URL.hostname:
    env.refuse("URL", "an address with a host name")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.listed(env.text("ALLOWED_HOSTS"))]
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(split_domain_port(PUBLIC_URL.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
HAS_TLS = PUBLIC_URL.scheme == "https"
TRUSTED_PROXY = env.text("TRUSTED_PROXY", "127.0.0.1" if HAS_TLS else "")
if HAS_TLS:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Entering browsers' preload lists is for a domain's owner to choose, and is hard to undo.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Named by a string because reviewapp never imports the worker.
ENGINE = env.text("ENGINE", "worker.engine")
BROKERS = ("redis", "rediss", "redis+socket", "memory")  # `pilot` uses the last
BROKER_URL = env.url("BROKER_URL", BROKERS, "redis://HOST:6379/0")
BROKER_FILE = DATA_DIR / "broker.sqlite3"  # used where there is no BROKER_URL
SCORING_LEASE = timedelta(seconds=env.seconds("SCORING_LEASE_SECONDS", 30))
FILE_SECONDS = env.seconds("FILE_SECONDS", 900)  # the longest that reading one file may take
REVIEW_LEASE = timedelta(minutes=5)

# Admins may watch only folders inside these, and connect to no private network but these.
WATCH_ROOTS = [*map(Path, env.listed(env.text("WATCH_ROOTS")))] or [DATA_DIR / "inbox"]
WEBHOOK_NETWORKS = env.parsed(
    "WEBHOOK_NETWORKS",
    "",
    lambda networks: [*map(ip_network, env.listed(networks))],
    "networks such as 10.0.0.0/8, with commas between",
)
IS_DEMO = (DATA_DIR / "simulated").exists()

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "reviewapp.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
}
DATABASE: dict[str, Any] = SQLITE
SCHEMES = ("postgresql", "postgres", "psql", "pgsql", "sqlite")
if DATABASE_URL := env.url("DATABASE_URL", SCHEMES, "postgresql://USER:PASSWORD@HOST/NAME"):
    given = env.parsed(
        "DATABASE_URL", "", environ.Env.db_url_config, "a URL, with special characters encoded"
    )
    if given["ENGINE"] == SQLITE["ENGINE"]:
        DATABASE = SQLITE | {"NAME": given["NAME"]}
    else:
        patience = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
        options = patience | given.get("OPTIONS", {})
        DATABASE = given | {"ENGINE": "reviewapp.project.postgresql", "OPTIONS": options}
        # A pooler such as PgBouncer may send each fetch to another connection.
        DATABASE["DISABLE_SERVER_SIDE_CURSORS"] = True
DATABASES = {"default": DATABASE | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "reviewapp.project.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if STORAGE_URL := env.url("STORAGE_URL", ["s3"], "s3://KEY:SECRET@BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "reviewapp.project.s3.BucketStorage",
        "OPTIONS": {"url": STORAGE_URL},
    }
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True

INSTALLED_APPS = [
    "reviewapp",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "reviewapp.api.errors.as_json",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "reviewapp.web.operations.observe_requests",
    "reviewapp.web.operations.refuse_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewapp.web.common.middleware.SignInRequiredMiddleware",
    "reviewapp.web.common.middleware.content_security_policy",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "reviewapp.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "reviewapp.web.common.filters",
                "reviewapp.web.review.filters",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "libraries": {
                "browse": "reviewapp.web.browse.tags",
                "report": "reviewapp.web.report.tags",
            },
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

SESSION_ENGINE = "reviewapp.web.common.sessions"
AUTH_USER_MODEL = "reviewapp.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "reviewapp.web.common.sessions.Backend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
OIDC = oidc.from_variables()
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# By name as well as address: behind a proxy, one person's typing must not lock out everyone.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "locked_out.html"

LOG_FORMAT = env.choice("LOG_FORMAT", "plain", ("plain", "json"))
LOG_LEVEL = env.choice("LOG_LEVEL", "warning", ("debug", "info", "warning", "error", "critical"))
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
            "timestamp": True,
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL.upper()},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
