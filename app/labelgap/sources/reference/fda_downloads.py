"""Downloads the FDA's two lists of drug products."""

import asyncio
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath

from labelgap.core.errors import ServiceError
from labelgap.core.limits import MB
from labelgap.drugs.catalog import FDA_LISTS
from labelgap.sources.net.http import HttpClient

_ZIP_BYTES = 200 * MB
_UNZIPPED_BYTES = 2_000 * MB
_SECONDS = 600


@dataclass(frozen=True, slots=True)
class DownloadResult:
    """The files that arrived, and the reason for each that did not, by the name of its list."""

    paths: tuple[Path, ...]
    failures: dict[str, str]


async def download_drug_files(
    client: HttpClient, folder: Path, names: Collection[str] = FDA_LISTS
) -> DownloadResult:
    """Saves each named list's zip in `folder`, if it arrives sound."""
    settings = client.settings
    paths: list[Path] = []
    failures: dict[str, str] = {}

    async def download(name: str, url: str, path: Path, table: str) -> None:
        try:
            reply = await client.service(name).get(url, max_bytes=_ZIP_BYTES, seconds=_SECONDS)
            await asyncio.to_thread(_check_zip, reply.content, table)
            _save(reply.content, path)
            paths.append(path)
        except ServiceError as error:
            failures[name] = str(error)

    lists = {
        "Drugs@FDA": (settings.drugsatfda_url, folder / "drugsatfda.zip", "products.txt"),
        "NDC directory": (settings.ndc_url, folder / "ndctext.zip", "product.txt"),
    }
    await asyncio.gather(*(download(name, *lists[name]) for name in names))
    return DownloadResult(tuple(sorted(paths)), dict(sorted(failures.items())))


def _check_zip(content: bytes, table: str) -> None:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            if table not in (PurePosixPath(name).name.lower() for name in archive.namelist()):
                raise ServiceError(f"sent a zip without {table}")
            if sum(member.file_size for member in archive.infolist()) > _UNZIPPED_BYTES:
                raise ServiceError(f"sent a zip that unpacks to more than {_UNZIPPED_BYTES // MB:,} MB")
            if archive.testzip():
                raise ServiceError("sent a damaged zip")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise ServiceError("sent something other than a sound zip") from None


def _save(content: bytes, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise ServiceError(f"could not be saved as {path} ({error.strerror})") from None
