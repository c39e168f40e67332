"""Loads a workbook's sheets in a process with capped memory, to learn whether they fit.

The library fills in every cell of the rectangle around a sheet's values, and aborts if it cannot. One stray
cell can so make a small file take gigabytes, and nothing that it offers tells of that beforehand.
"""

import io
import signal
import subprocess
import sys

# Sheets that are really full need up to about five times their unpacked size.
_BASE_BYTES, _BYTES_PER_BYTE = 150_000_000, 10


def sheets_fit(content: bytes, unpacked_bytes: int) -> bool:
    """False if loading the workbook runs out of memory. Other failures are left for the real reading."""
    cap = _BASE_BYTES + _BYTES_PER_BYTE * unpacked_bytes
    # Run as a file, this imports nothing of labelgap. -P keeps its folder's modules from hiding others.
    trial = subprocess.run([sys.executable, "-P", __file__, str(cap)], input=content, capture_output=True)
    return trial.returncode != -signal.SIGABRT


def _load(cap: int) -> None:
    import resource

    from python_calamine import CalamineWorkbook

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for name in workbook.sheet_names:
        workbook.get_sheet_by_name(name, load_merged_cells=False)


if __name__ == "__main__":
    _load(int(sys.argv[1]))
