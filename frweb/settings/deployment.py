"""What `manage.py check --deploy` asks of a site that serves a unit."""

from frweb.settings.site import PUBLIC_URL

if PUBLIC_URL:
    # A second guard: plain HTTP has been refused before Django would redirect it.
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SILENCED_SYSTEM_CHECKS = [
        "security.W005",  # HSTS for subdomains: those hosts are not frweb's, and may still need plain HTTP
        "security.W021",  # HSTS preload: it is for public domains, and cannot soon be taken back
    ]
