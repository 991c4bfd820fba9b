"""The statement that every picture and mesh of a result carries in its metadata."""

STATEMENT = (
    "A reconstruction made by frweb, not a photograph. "
    "Parts are mirrored or inferred, and depth and size are estimates."
)


def is_marked(content: bytes) -> bool:
    return STATEMENT.encode() in content
