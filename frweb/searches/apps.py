from django.apps import AppConfig


class SearchesConfig(AppConfig):
    name = "frweb.searches"

    def ready(self) -> None:
        from frweb.galleries.services import held_cases_of
        from frweb.searches.selectors import held_cases

        held_cases_of.append(held_cases)
