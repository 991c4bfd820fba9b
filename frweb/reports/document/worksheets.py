"""A worksheet, alone or beside a second examiner's."""

from frweb.examinations.models import Examination, Opinion, Row, Verification
from frweb.examinations.worksheet import Finding, do_differ
from frweb.reports.document.blocks import Block, Text, flag, muted, own, strong, table


def alone(opinion: Opinion) -> Block:
    rows = [[row.label, _finding(row), _markers(row), own(row.note)] for row in opinion.rows]
    return table({"Component": 27, "Finding": 17, "Markers": 10, "Notes": 46}, rows)


def side_by_side(examination: Examination, verification: Verification) -> Block:
    differing = differences(examination, verification)
    rows: list[list[Text]] = [
        [
            strong(f"{first.label}\nThe examiners differ") if first.label in differing else first.label,
            _entry(first),
            _entry(second),
        ]
        for first, second in zip(examination.rows, verification.rows, strict=True)
    ]
    columns = {
        "Component": 26,
        f"Examiner: {own(examination.author)}": 37,
        f"Second examiner: {own(verification.author)}": 37,
    }
    return table(columns, rows, (at for at, row in enumerate(examination.rows) if row.label in differing))


def differences(examination: Examination, verification: Verification) -> list[str]:
    """The components of which their findings differ."""
    pairs = zip(examination.rows, verification.rows, strict=True)
    return [first.label for first, second in pairs if do_differ([first.finding, second.finding])]


def _finding(row: Row) -> Text:
    if row.finding == Finding.DIFFERENT:
        return flag(row.verdict)
    return row.verdict if row.finding == Finding.SIMILAR else muted(row.verdict or "Not assessed")


def _markers(row: Row) -> str:
    return ", ".join(map(str, row.markers))


def _entry(row: Row) -> Text:
    markers = f" (marker{'s' * (len(row.markers) > 1)} {_markers(row)})" if row.markers else ""
    return [_finding(row), muted(markers), f"\n{own(row.note)}" if row.note else ""]
