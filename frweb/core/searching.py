import unicodedata


def folded(text: str) -> str:
    """Text without case or accents, for searching. SQLite ignores the case of ASCII letters alone."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
