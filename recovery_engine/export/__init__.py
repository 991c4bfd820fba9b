"""The files of a result."""

STATEMENT = (
    "A reconstruction made by frweb, not a photograph. "
    "Parts are mirrored or inferred, and depth and size are estimates."
)
