"""`python -m tests.benchmarks.costs`: what each job and stored thing costs on PostgreSQL, one at a time."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import Annotated

import typer

from tests.benchmarks import originals
from tests.benchmarks.browser import Kind
from tests.benchmarks.installs import Database, Install, Usage, installed, seed
from tests.benchmarks.originals import Originals
from tests.benchmarks.reporting import table

N_JOBS, N_ENROLLED, N_VIEWS = 6, 100, 3
MILLION = 10**6


def costs(
    photos: Annotated[Path, typer.Option(file_okay=False, exists=True, help="JPEGs, a folder a person.")],
    references: Annotated[int, typer.Option(min=1000, help="To generate, for the cost of a million.")] = 10
    ** 5,
) -> None:
    """Start a throw-away install on loopback, and print its unit costs as Markdown."""
    if not (paths := sorted(photos.rglob("*.jpg"))[:N_ENROLLED]):
        raise typer.BadParameter("It holds no .jpg file.", param_hint="--photos")
    real = {path.relative_to(photos).as_posix(): path.read_bytes() for path in paths}
    with installed(Database.POSTGRESQL) as install:
        typer.echo(asyncio.run(_measure(install, real, references)))


class Meter:
    def __init__(self, install: Install, made: Originals) -> None:
        self.install, self.made, self.browser = install, made, made.administrator
        self.cpu: dict[str, Usage] = {}

    async def time(self, name: str, work: Awaitable[object], units: float) -> None:
        before = self.install.cpu_seconds()
        await work
        self.cpu[name] = (self.install.cpu_seconds() - before) / units

    async def jobs(self) -> None:
        faces: list[str] = []

        async def add() -> None:
            for photo in (originals.stills() * N_JOBS)[:N_JOBS]:
                faces.append(await originals.add_photo(self.browser, self.made.case, photo))

        async def recover() -> None:
            for face in faces:
                await originals.recover(self.browser, face)

        await self.time("Adding a photo, and finding its face", add(), N_JOBS)
        await self.time("A recovery", recover(), N_JOBS)

    async def search(self) -> None:
        asked = {"face": self.made.faces[1], "gallery": self.made.gallery, "basis": "To measure its cost"}
        search = await self.browser.call("POST", f"/api/cases/{self.made.case}/searches/", json=asked)
        if cause := (await originals.done(self.browser, f"/api/searches/{search['id']}/"))["cause"]:
            raise RuntimeError(f"The search scored nobody. {cause}")

    async def gallery(self, references: int) -> float:
        """Returns the bytes of a worker's memory for a reference."""
        millions, page = references / MILLION, f"/galleries/{self.made.gallery}/"
        before = self.install.memory().worker
        await self.time(
            "The first search, which loads the gallery, for each million", self.search(), millions
        )
        held = (self.install.memory().worker - before) / references
        await self.time(f"A later search, of {references:,}", self.search(), 1)
        first, *_ = (await self.browser.call("GET", f"/api{page}people/"))["results"]
        await self.browser.call("DELETE", f"/api/gallery-people/{first['id']}/")
        await self.time("The first search after a removal, for each million", self.search(), millions)
        for name, query, units in [
            (f"The people page, of {references:,}", "", 1),
            ("Finding a name, for each million", "?q=collins", millions),
            ("The gallery's log page, for each million", "log/", millions),
        ]:
            await self.browser.send(Kind.UNMEASURED, "GET", page + query)
            await self.time(name, self._view(page + query), units * N_VIEWS)
        return held

    async def _view(self, path: str) -> None:
        for _ in range(N_VIEWS):
            await self.browser.send(Kind.UNMEASURED, "GET", path)


async def _measure(install: Install, photos: dict[str, bytes], references: int) -> str:
    meter = Meter(install, await originals.make(install))
    await seed(install, "fill", n_analysts=25, scale=1)
    stored = await seed(install, "weigh_cases")
    await meter.jobs()
    enrolling = originals.enrol(meter.browser, meter.made.gallery, photos)
    await meter.time("Enrolling a photo", enrolling, len(photos))
    await meter.search()  # so that the matcher's own memory is not counted
    stored["A reference"] = await seed(install, "grow_gallery", count=references)
    held = await meter.gallery(references)
    await meter.browser.client.aclose()
    seconds = [[name, *(f"{each:.3f}" for each in vars(used).values())] for name, used in meter.cpu.items()]
    sizes = [[name, *(f"{each / 1e3:,.1f}" for each in both)] for name, both in stored.items()]
    return "\n\n".join(
        [
            table(["CPU seconds", "Web", "Database", "Worker"], seconds),
            table(["kB", "Database, with indexes", "Files"], sizes),
            f"A worker holds {held:,.0f} bytes for each reference.",
        ]
    )


if __name__ == "__main__":
    typer.run(costs)
