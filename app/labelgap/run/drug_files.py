"""Keep the home's copy of the FDA's drug files."""

import tempfile
import threading
import time
from collections.abc import Collection
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.progress import Progress
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import FDA_LISTS
from labelgap.drugs.fda_files import ImportedFile, import_drug_files
from labelgap.run.workers.executors import run_to_end
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference.fda_downloads import DownloadResult, download_drug_files

STEP = "downloading the FDA's drug lists"
RETRY_SECONDS = 24 * 3600
# In the home. Its time is that of the last try, and it holds what went wrong.
_TRIED = "download-tried"

_downloading = threading.Lock()


def update_drug_files(
    settings: Settings, names: Collection[str] = FDA_LISTS
) -> tuple[list[ImportedFile], list[str]]:
    """Download and load these lists. Returns what was loaded, and a sentence for each failure."""

    async def download(folder: Path) -> DownloadResult:
        async with HttpClient(settings) as network:
            return await download_drug_files(network, folder, names)

    loaded: list[ImportedFile] = []
    with tempfile.TemporaryDirectory() as folder:
        downloads = run_to_end(download(Path(folder)))
        failures = [f"{name} {reason}." for name, reason in downloads.failures.items()]
        for path in downloads.paths:
            try:
                loaded += import_drug_files([path], settings.home).files
            except BadInput as error:
                failures.append(str(error))
    return loaded, failures


def fetch_missing(settings: Settings, names: Collection[str], progress: Progress) -> None:
    """Downloads the lists that a home lacks. After a failure, runs don't wait for them again that day."""
    marker = settings.home / _TRIED
    with _downloading:
        if not marker.exists() or time.time() - marker.stat().st_mtime > RETRY_SECONDS:
            progress(STEP, 0, None)
            _, failures = update_drug_files(settings, names)
            progress(STEP, 1, 1)
            marker.write_text(" ".join(failures), encoding="utf-8")


def missing_note(settings: Settings, names: Collection[str]) -> str:
    """Says which lists a run went without, and why their last download failed."""
    marker = settings.home / _TRIED
    why = marker.read_text(encoding="utf-8") if marker.exists() else ""
    lack = (
        "The FDA's drug lists could not be downloaded, so names come from the starter table."
        if len(names) == len(FDA_LISTS)
        else f"One of the FDA's drug lists is missing ({', '.join(names)}), so some brands are unknown."
    )
    return " ".join(filter(None, [lack, why, "The download is tried again within a day."]))
