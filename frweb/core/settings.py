"""Settings that the workbench and the standalone viewer share."""

import os

from csp.constants import NONE, SELF

DEBUG = os.environ.get("FRWEB_DEBUG") == "1"
# Refusing other names stops a web page from reaching this server through DNS rebinding.
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
TIME_ZONE = "UTC"
USE_I18N = False

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "frweb.core.middleware.keep_out_of_caches",
    "django.middleware.common.CommonMiddleware",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # three.js reads the textures inside a GLB through blob: addresses; icons are data: addresses.
        "connect-src": [SELF, "blob:"],
        "img-src": [SELF, "blob:", "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # an install then needs no collectstatic step
WHITENOISE_MAX_AGE = 0  # entry files keep their names across releases

# A site that serves a unit logs every request and job, as JSON. One person's terminal gets only warnings.
_IS_JSON = os.environ.get("FRWEB_LOG_FORMAT", "json" if os.environ.get("FRWEB_PUBLIC_URL") else "") == "json"
_WHOLE = {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}
_WITHOUT_PERSONAL_DATA = {"()": f"frweb.core.logs.{'JsonLines' if _IS_JSON else 'TextLines'}"}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": _WHOLE if DEBUG else _WITHOUT_PERSONAL_DATA},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},  # a refused request is the user's news, not the operator's
        "frweb": {"level": "INFO" if _IS_JSON else "WARNING"},
        "recovery_engine": {"level": "INFO"},  # says when it downloads
        "waitress.queue": {"level": "ERROR"},
    },
}
