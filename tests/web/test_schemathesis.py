"""No request gets a 5xx. For a deeper run, set FRWEB_FUZZ_EXAMPLES (to 30, say) and FRWEB_FUZZ_SEED."""

import os
from collections import Counter

import pytest

from frweb.cases import services
from tests.web.fuzzing import Fuzzer
from tests.web.walking import tables

pytestmark = pytest.mark.slow

EXAMPLES, SEED = int(os.environ.get("FRWEB_FUZZ_EXAMPLES", 2)), int(os.environ.get("FRWEB_FUZZ_SEED", 0))
ADDRESSES = [
    address
    for table in tables().values()
    for address in table
    if address.name.startswith("api-") and address.name not in ("api-page", "api-schema")
]


def test_no_operation_fails_and_each_succeeds(walk, settings, monkeypatch):
    with Fuzzer(walk, EXAMPLES, SEED) as fuzzer:
        for name in ("automatic_revision", "enrolled_photo"):  # which many requests would each make
            getattr(walk.rows, name)
        for address in ADDRESSES:
            fuzzer.fuzz(address)
        unreached = {label: dict(seen) for label, seen in fuzzer.statuses.items() if min(seen) >= 300}
        print(len(fuzzer.statuses), "operations:", sum(fuzzer.statuses.values(), Counter()))
        assert not fuzzer.faults, "\n".join(
            f"{fault}\n  {request}" for fault, request in fuzzer.faults.items()
        )
        assert set(fuzzer.statuses) == fuzzer.labels
        assert unreached == {}
        assert fuzzer.queuing - settings.JOB_ADDRESSES <= {"api-enrolment-cancel"}  # which is never refused

        # It can fail: a fault that only a request other than the table's own would meet.
        create = services.create_case
        monkeypatch.setattr(
            services, "create_case", lambda user, title, **more: create(user, {"Another": "a"}[title])
        )
        fuzzer.examples = 10
        fuzzer.fuzz(next(each for each in ADDRESSES if str(each) == "POST api-cases"))
        assert [fault[:25] for fault in fuzzer.faults] == ["POST /api/cases/: KeyErro"]
