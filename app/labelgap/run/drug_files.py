"""Keep the home's copy of the FDA's drug files."""

import tempfile
import threading
import time
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.progress import Progress
from labelgap.core.settings import Settings
from labelgap.drugs.fda_files import ImportedFile, import_drug_files
from labelgap.run.workers.executors import run_to_end
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference.fda_downloads import DownloadResult, download_drug_files

STEP = "downloading the FDA's drug lists"
RETRY_SECONDS = 24 * 3600

_downloading = threading.Lock()


def update_drug_files(settings: Settings) -> tuple[list[ImportedFile], list[str]]:
    """Download and load both files. Returns what was loaded, and a sentence for each failure."""

    async def download(folder: Path) -> DownloadResult:
        async with HttpClient(settings) as network:
            return await download_drug_files(network, folder)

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


def first_update(settings: Settings, progress: Progress) -> None:
    """For a home without the FDA's files. After a failure, runs don't wait for them again that day."""
    marker = settings.home / "download-tried"
    with _downloading:
        if not marker.exists() or time.time() - marker.stat().st_mtime > RETRY_SECONDS:
            progress(STEP, 0, None)
            update_drug_files(settings)
            progress(STEP, 1, 1)
            marker.touch()
