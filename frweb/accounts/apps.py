from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "frweb.accounts"

    def ready(self) -> None:
        from frweb.accounts import sessions  # noqa: F401 - it listens for logins
