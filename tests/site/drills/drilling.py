"""A running site on which faults are drilled, and the check that follows each of them."""

import contextlib
import hashlib
import itertools
import sys

import numpy as np
import psutil
import skimage.data

from tests.installs import CHECKOUT
from tests.web import photos
from tests.web.running import finished, running, wait_for

RIGGED = (sys.executable, "-m", "tests.site.drills.rigged")
POLL_SECONDS = 0.3
_numbers = itertools.count(1)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def portrait(quality=95):
    return photos.encode(skimage.data.astronaut()[:240, 105:345], quality=quality)


def new_photo(side=64):
    """Unlike any other. It shows no face, so its job is quick."""
    noise = np.random.default_rng(next(_numbers)).integers(0, 256, (side, side, 3), np.uint8)
    return photos.encode(noise, "PNG", compress_level=0)


def _pid_of(mark):
    return int(mark.suffixes[-2][1:])


class Site:
    """It remembers all that the server has accepted."""

    def __init__(self, install, gates):
        self.install, self.gates = install, gates
        self.processes = contextlib.ExitStack()
        self.originals, self.revisions, self.jobs, self.ended = {}, {}, set(), {}
        self.logs, self.strays = ["/api/log/"], set()

    def __enter__(self):
        with self.processes as starting:
            self.serve()
            self.case = f"/api/cases/{self.post('/api/cases/', title='Drills')['id']}/"
            self.logs.append(f"{self.case}log/")
            exhibit = self.accept(self.upload(content := portrait()), content)
            self.face = f"/api/faces/{finished(self.api, exhibit)['faces'][0]['id']}/"
            self.processes = starting.pop_all()
        return self

    def __exit__(self, *exception):
        self.processes.close()

    def run(self, *words, **options):
        environment = self.install.environment | {"DRILL_GATES": self.gates, "PYTHONPATH": CHECKOUT}
        return self.processes.enter_context(running(*words, command=RIGGED, **environment, **options))

    def serve(self):
        self.server = self.run("serve", "--port", "0")
        self.api = self.server.api()
        self.processes.callback(self.api.close)

    def add_worker(self):
        return self.run("worker", "--device", "cpu", ready="Working on")

    def get(self, address):
        return self.api.get(address).raise_for_status().json()

    def post(self, address, **body):
        reply = self.api.post(address, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def upload(self, content):
        return self.api.post(f"{self.case}exhibits/", files={"file": ("photo.png", content)})

    def accept(self, reply, content):
        assert reply.is_success, reply.text
        address = f"/api/exhibits/{reply.json()['id']}/"
        self.originals[address] = sha256(content)
        return address

    def annotate(self, base=None):
        """Saves a new hidden area, and returns the reply."""
        base = base or self.get(f"{self.face}annotation/")["revision"]["id"]
        reply = self.api.put(f"{self.face}annotation/", json={"base": base, "mask": [next(_numbers), 5]})
        if reply.is_success:
            saved = reply.json()
            self.revisions[saved["id"]] = saved["points"], saved["mask"]
        return reply

    def enqueue(self, name, **options):
        self.jobs.add(job_id := self.post("/api/drill/jobs/", name=name, **options))
        return job_id

    def ledger(self):
        return self.get("/api/drill/ledger/")

    def job(self, job_id, *fields):
        row = self.ledger()["jobs"][job_id]
        return tuple(row[field] for field in fields)

    def outcome(self, job_id, *fields):
        self.wait_for(lambda: self.job(job_id, "finished_at")[0])
        return self.job(job_id, *fields)

    def wait_for(self, condition):
        return wait_for(condition, self.server.output, POLL_SECONDS)

    def wait_for_messages(self, workers=None):
        """Until each of these workers, or any, has had a message through the broker again."""
        heard, sent = set(), []

        def has_been_heard():
            sent.append(self.enqueue("probe"))
            heard.update(_pid_of(mark) for job in sent for mark in self.marks(f"message.{job}"))
            return heard.issuperset(workers) if workers else heard

        wait_for(has_been_heard, self.server.output, 1)

    def shut(self, *gates):
        for gate in gates:
            (self.gates / gate).touch()

    def open(self, *gates):
        for gate in gates:
            (self.gates / gate).unlink()

    def marks(self, name):
        return list(self.gates.glob(f"{name}.[0-9]*.mark"))

    def waiting_at(self, gate):
        """The process, once one has come to the gate. That is the proof that a fault strikes running work."""
        (mark,) = wait_for(lambda: self.marks(gate), self.server.output, 0.05)
        mark.unlink()
        return psutil.Process(_pid_of(mark))

    def hold(self, name, step="work", **options):
        """Starts a job, and returns it with its worker once that waits at the gate NAME.STEP."""
        self.shut(f"{name}.{step}")
        return self.enqueue(name, **options), self.waiting_at(f"{name}.{step}")

    def objects(self):
        folder = self.install.folder / "files"
        return {path.relative_to(folder).as_posix(): path for path in folder.glob("??/*")}

    def unnamed_objects(self):
        return self.objects().keys() - self.ledger()["files"].keys() - self.strays

    def excuse_strays(self):
        """A killed process cannot delete what it wrote. `frweb verify` reports that."""
        self.strays |= self.unnamed_objects()

    @contextlib.contextmanager
    def drill(self):
        self.accept(self.upload(content := new_photo()), content)
        assert self.annotate().is_success
        self.wait_until_idle()
        try:
            yield
        finally:
            for path in self.gates.iterdir():
                path.unlink()
        self.wait_until_idle()
        self.check_jobs()
        self.check_evidence()

    def wait_until_idle(self):
        self.wait_for(lambda: all(job["finished_at"] for job in self.ledger()["jobs"].values()))

    def check_jobs(self):
        """Every accepted job has ended once, done with one result, or failed with a cause and none."""
        ledger = self.ledger()
        assert self.jobs <= ledger["jobs"].keys()
        results = {}
        for job_id, job in ledger["jobs"].items():
            assert (job["state"], bool(job["error"])) in [("done", False), ("failed", True)], job
            assert "unexpected" not in job["error"], self.server.output()
            assert self.ended.setdefault(job_id, job) == job
            if job["state"] == "done" and (job["kind"] == "drill" or "recovery" in job["arguments"]):
                results[job["arguments"].get("recovery", job_id)] = 1
        assert ledger["results"] == results

    def check_evidence(self):
        """All that was accepted is there as it was sent, nothing else is, and the logs' chains hold."""
        listed = [f"/api/exhibits/{each['id']}/" for each in self.get(f"{self.case}exhibits/")["results"]]
        assert {each: sha256(self.api.get(f"{each}original/").content) for each in listed} == self.originals
        for revision_id, content in self.revisions.items():
            revision = self.get(f"/api/revisions/{revision_id}/")
            assert (revision["points"], revision["mask"]) == content
        self.wait_for(lambda: not self.unnamed_objects())  # a stopped attempt tidies up after its job's end
        named, objects = self.ledger()["files"], self.objects()
        assert {key: sha256(objects[key].read_bytes()) for key in named} == named
        for log in self.logs:
            verdict = self.get(f"{log}check/")
            assert verdict["intact"], verdict
