import re

# Where lists are separated by semicolons or tabs, a spreadsheet starts cells inside a quoted one.
FORMULA_WITHIN = re.compile(r"""(?<=[;\t\r\n])(?=[\s"]*[=+\-@])""")


def as_text(cell: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would take for a formula, a number or a date."""
    cell = FORMULA_WITHIN.sub("'", cell)
    return cell if not cell or cell[0].isalpha() or cell[0] == "{" else f"'{cell}"
