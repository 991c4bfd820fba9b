"""The face models that an administrator installs and chooses among. They belong to no case."""

import functools
import hashlib
import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, BinaryIO
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.services import record
from frweb.core.errors import RefusedError
from frweb.core.locks import lock_name
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.recoveries.models import BUILT_IN, BuiltInModel, InstalledModel, Recovery
from recovery_engine.api.errors import ModelError
from recovery_engine.api.formats import read_bytes
from recovery_engine.api.recovery import DEFAULT_MODEL_FILE, FaceModel, decode_model, default_model
from recovery_engine.api.settings import HOST, Device


@dataclass(frozen=True)
class Listing:
    """The built-in model, which has no row, or an installed one."""

    name: str
    sha256: str
    size: int
    manifest: dict[str, Any]
    id: UUID | None = None
    installed_by: str | None = None
    installed_at: datetime | None = None
    in_use: bool = False
    removable: bool = False

    @property
    def manifest_text(self) -> str:
        return json.dumps(self.manifest, indent=2, ensure_ascii=False)


@functools.cache
def built_in() -> Listing:
    # The manifest alone: the arrays would stay in the web process's memory.
    with np.load(DEFAULT_MODEL_FILE) as arrays:
        manifest = json.loads(arrays["manifest"].item())
    content = DEFAULT_MODEL_FILE.read_bytes()
    return Listing(BUILT_IN, hashlib.sha256(content).hexdigest(), len(content), manifest)


def listings(user: User) -> list[Listing]:
    require_administrator(user)
    rows = InstalledModel.objects.select_related("file", "installed_by")
    installed = [
        Listing(
            id=row.id,
            name=row.name,
            sha256=row.file.sha256,
            size=row.file.size,
            manifest=row.manifest,
            installed_by=str(row.installed_by),
            installed_at=row.created_at,
            in_use=row.in_use,
            removable=not (row.in_use or row.was_used),
        )
        for row in rows.annotate(was_used=Exists(Recovery.objects.filter(model=OuterRef("pk"))))
    ]
    return [replace(built_in(), in_use=not any(each.in_use for each in installed)), *installed]


def installed_in_use() -> InstalledModel | None:
    return InstalledModel.objects.filter(in_use=True).first()


def in_use(device: Device = HOST) -> FaceModel:
    installed = installed_in_use()
    return load(installed.file if installed else None, device)


@functools.lru_cache(maxsize=2)
def load(file: StoredFile | None, device: Device) -> FaceModel:
    """None is this release's own. It is kept, so that its basis stays on the device from job to job."""
    if file is None:
        return default_model().on(device)
    return decode_model(files.read_verified(file).getvalue(), "The stored face model").on(device)


def file_of(recovery: Recovery) -> StoredFile | None:
    """Of its face model. None for this release's own, and for an earlier one that was never stored."""
    if recovery.model:
        return recovery.model.file
    kept = BuiltInModel.objects.filter(sha256=recovery.model_sha256).exclude(sha256=built_in().sha256).first()
    return kept.file if kept else None


def that_made(recovery: Recovery) -> FaceModel:
    if (model := load(file_of(recovery), HOST)).sha256 != recovery.model_sha256:
        raise RefusedError(
            f"{recovery} was made with an earlier built-in face model. Recover the face again."
        )
    return model


def keep_built_in() -> None:
    """Store this release's model once a recovery rests on it."""
    sha256 = built_in().sha256
    kept = BuiltInModel.objects.filter(sha256=sha256)
    if kept.exists() or not Recovery.objects.filter(model=None, model_sha256=sha256).exists():
        return
    file = files.write(DEFAULT_MODEL_FILE.read_bytes())
    with transaction.atomic():
        lock_name("face models")
        if not kept.exists():
            file.save()
            BuiltInModel.objects.create(sha256=sha256, file=file)
    files.remove_unsaved([file])


def install(user: User, name: str, source: BinaryIO) -> Listing:
    """Keep a model's file, without putting it in use. Bad input stores nothing."""
    require_administrator(user)
    content = read_bytes(source)
    try:
        model = decode_model(content, name)
    except ModelError as error:
        raise RefusedError(str(error)) from error
    if twin := next((each for each in listings(user) if each.sha256 == model.sha256), None):
        raise RefusedError(f"This model is already here, as “{twin.name}”.")
    # Python's JSON allows NaN, and a database's does not.
    manifest = json.loads(json.dumps(model.manifest), parse_constant=str)
    file = files.write(content)
    with transaction.atomic():
        file.save()
        row = InstalledModel.objects.create(name=name, file=file, manifest=manifest, installed_by=user)
        record(user, "model.installed", None, row.id, f"Installed the face model {name}", sha256=file.sha256)
    return next(each for each in listings(user) if each.id == row.id)


@transaction.atomic
def put_in_use(user: User, model: InstalledModel | None) -> None:
    """Choose the model of new recoveries. None is the built-in one."""
    require_administrator(user)
    lock_name("face models")
    InstalledModel.objects.update(in_use=False)
    if model:
        InstalledModel.objects.filter(pk=model.pk).update(in_use=True)
    record(
        user,
        "model.chosen",
        None,
        model.id if model else None,
        f"Put the face model {model or BUILT_IN} in use",
    )


@transaction.atomic
def remove(user: User, model: InstalledModel) -> None:
    require_administrator(user)
    lock_name("face models")
    model.refresh_from_db()
    if model.recoveries.exists():
        raise RefusedError(f"A recovery has used “{model}”, so it is kept.")
    if model.in_use:
        raise RefusedError(f"“{model}” is in use. Choose another model first.")
    record(user, "model.removed", None, model.id, f"Removed the face model {model}")
    model.delete()
    files.discard(model.file)
