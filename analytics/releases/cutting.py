import hashlib
import re
import secrets
import tempfile
import zipfile
from collections.abc import Iterable
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from analytics.models import Release
from analytics.releases.contents import Contents, contents, left_out_sentence
from analytics.releases.files import release_files
from annotate import activity
from annotate.errors import DomainError
from annotate.importing.trace_import import check_web_address
from annotate.models import Member, Project
from traces.wording import counted

_VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,49}")


def check_version(version: str) -> str:
    if not _VERSION.fullmatch(version):
        raise DomainError(f"{version!r} cannot name a release: use up to 50 letters, digits, dots, - and _.")
    return version


def normal_base_url(base_url: str) -> str:
    if not base_url:
        return ""
    check_web_address(base_url, "The base URL")
    return base_url.rstrip("/") + "/"


def cut_release(
    project: Project, version: str, *, base_url: str = "", actor: Member | None = None
) -> Release:
    """The row is written last, so an interrupted build leaves no release."""
    base_url = normal_base_url(base_url)
    taken = DomainError(f"Release {version} exists already, and never changes. Choose another name.")
    if project.releases.filter(version=check_version(version)).exists():
        raise taken
    chosen = contents(project)  # complete items have been assigned, so their numbers are fixed already
    if not chosen.submissions:
        why = left_out_sentence(chosen.left_out) if chosen.left_out else "The project has no traces."
        raise DomainError(f"No trace is complete, so there is nothing to release. {why}")

    release = Release(project=project, version=version, base_url=base_url, created_by=actor)
    release.trace_count, release.left_out = len(chosen.submissions), chosen.left_out
    try:
        with tempfile.TemporaryFile() as scratch:
            _write_zip(scratch, release_files(project, version, base_url, chosen))
            release.size = scratch.tell()
            scratch.seek(0)
            release.sha256 = hashlib.file_digest(scratch, "sha256").hexdigest()
            name = f"releases/{project.pk}/{version}-{secrets.token_hex(4)}.zip"
            release.archive = default_storage.save(name, File(scratch))
    except OSError as error:
        raise DomainError(f"The release could not be stored: {error.strerror}.") from error
    try:
        _record(release, chosen)
    except IntegrityError:
        default_storage.delete(name)
        raise taken from None
    return release


@transaction.atomic
def _record(release: Release, chosen: Contents) -> None:
    release.save()
    links = Release.items.through
    links.objects.bulk_create(
        (links(release=release, item_id=pk) for pk in chosen.submissions), batch_size=2000
    )
    description = f"cut release {release.version} with {counted(release.trace_count, 'trace')}"
    activity.log(release.project, release.created_by, "released", description)


def _write_zip(stream: IO[bytes], files: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files:
            entry = zipfile.ZipInfo(name)  # its date is fixed, so equal content gives equal bytes
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 3)
