"""Django's settings. Operators change them through REVIEWAPP_* variables (docs/operations.md)."""

import sys
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.http.request import split_domain_port

from reviewapp.project import data_folder

env = environ.Env()
env.prefix = "REVIEWAPP_"

PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries templates, static and fixtures inside the package; a checkout, beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("DATA_DIR", platformdirs.user_data_dir("reviewapp"))).expanduser().resolve()
data_folder.create(DATA_DIR)

SECRET_KEY = env.str("SECRET_KEY", "") or data_folder.secret_key(DATA_DIR)
ADMIN_PASSWORD = env.str("ADMIN_PASSWORD", "")
TIME_ZONE = env.str("TIME_ZONE", "UTC")
USE_I18N = False

# The address that people type. With https, a proxy in front holds the certificate.
PUBLIC_URL = urlsplit(env.str("URL", "").lower())
if PUBLIC_URL.geturl() and not (PUBLIC_URL.hostname and PUBLIC_URL.scheme in ("http", "https")):
    sys.exit("REVIEWAPP_URL must be an address such as https://review.example.org.")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("ALLOWED_HOSTS", default=[])]
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(split_domain_port(PUBLIC_URL.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
HAS_TLS = PUBLIC_URL.scheme == "https"
TRUSTED_PROXY = env.str("TRUSTED_PROXY", "127.0.0.1" if HAS_TLS else "")
if HAS_TLS:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Entering browsers' preload lists is for a domain's owner to choose, and is hard to undo.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Named by a string because reviewapp never imports the worker.
ENGINE = env.str("ENGINE", "worker.engine")
BROKER_URL = env.str("BROKER_URL", "")
SCORING_LEASE = timedelta(seconds=env.float("SCORING_LEASE_SECONDS", 30))
FILE_SECONDS = env.float("FILE_SECONDS", 15 * 60)  # the longest that reading one file may take
REVIEW_LEASE = timedelta(minutes=5)

# Admins may watch only folders inside these, and send webhooks to no private network but these.
WATCH_ROOTS = [Path(root) for root in env.list("WATCH_ROOTS", default=[DATA_DIR / "inbox"])]
WEBHOOK_NETWORKS = [ip_network(each.strip()) for each in env.list("WEBHOOK_NETWORKS", default=[])]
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
if env.str("DATABASE_URL", ""):
    given = env.db_url("DATABASE_URL")
    if given["ENGINE"] == SQLITE["ENGINE"]:
        DATABASE = SQLITE | {"NAME": given["NAME"]}
    elif given["ENGINE"] == "django.db.backends.postgresql":
        patience = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
        options = patience | given.get("OPTIONS", {})
        DATABASE = given | {"ENGINE": "reviewapp.project.postgresql", "OPTIONS": options}
    else:
        sys.exit("REVIEWAPP_DATABASE_URL must begin with postgresql:// or sqlite://.")
DATABASES = {"default": DATABASE | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "reviewapp.project.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if STORAGE_URL := env.str("STORAGE_URL", ""):
    if not STORAGE_URL.startswith("s3://"):
        sys.exit("REVIEWAPP_STORAGE_URL must begin with s3://.")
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
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "reviewapp.web.operations.observe_requests",
    "reviewapp.web.operations.refuse_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewapp.web.middleware.SignInRequiredMiddleware",
    "reviewapp.web.middleware.content_security_policy",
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
                "reviewapp.web.filters",
                "reviewapp.web.review.filters",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "libraries": {"report": "reviewapp.web.report.tags"},
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

AUTH_USER_MODEL = "reviewapp.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# By name as well as address: behind a proxy, one person's typing must not lock out everyone.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "locked_out.html"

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
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": env.str("LOG_FORMAT", "plain")}
    },
    "root": {"handlers": ["stderr"], "level": env.str("LOG_LEVEL", "WARNING").upper()},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
