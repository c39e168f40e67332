"""What every command shares: any encoding of its output, and one line for an unexpected error."""

import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from labelgap.cli.terminal import run_command
from tests.processes import command, started, until
from tests.product import REVIEWS, import_rows, label_file, labelgap, stock

ODD = "β-blocker 头痛 🤢"
KEY, PASSWORD = "brave-key-4711", "proxy-pass-4711"
BREAK = """
import labelgap.run.pipeline
def broken(*_):
    local = "held" + "-in-a-variable"
    {}
labelgap.run.pipeline.run = broken
"""


def run(arguments, **variables):
    return subprocess.run(arguments, capture_output=True, env=os.environ | variables)


def details(said):
    return Path(re.search(r"are in (\S+\.txt)", said)[1])


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "shift_jis"])
def test_output_survives_any_encoding(tmp_path, encoding):
    import_rows(tmp_path, [f"{review} {ODD}" for review in REVIEWS])
    labelgap("import", "labels", label_file(tmp_path))

    def output(*arguments):
        done = run(command(*arguments), PYTHONIOENCODING=encoding)
        assert done.returncode == 0, done.stderr
        return done.stdout

    shown = ODD.encode(encoding, "backslashreplace").split()
    for arguments in ("find", "Lipitor", "--offline"), ("backup", tmp_path / f"{ODD}.zip"):
        text = output(*arguments)
        assert all(word in text for word in shown)
    report = json.loads(output("find", "Lipitor", "--offline", "--json"))
    assert ODD in json.dumps(report, ensure_ascii=False)
    assert ODD in output("export", "Lipitor").decode()


@pytest.mark.parametrize("kind", ["RuntimeError", "BaseException"])
def test_an_unexpected_error_is_one_line_and_a_private_file(tmp_path, kind):
    stock(tmp_path)
    said = 'f\'no luck with {os.environ["LABELGAP_BRAVE_KEY"]} at {os.environ["HTTPS_PROXY"]}\''
    fault = BREAK.format(f"import os; raise {kind}({said}) from KeyError('inner')")
    secrets = {"LABELGAP_BRAVE_KEY": KEY, "HTTPS_PROXY": f"http://ward:{PASSWORD}@127.0.0.1:9"}
    done = run(command("find", "Lipitor", "--offline", "--json", before=fault), **secrets)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"")
    assert line.startswith("Error: labelgap stopped unexpectedly") and kind in line
    file = details(line)
    assert file.is_relative_to(tmp_path / "home") and stat.S_IMODE(file.stat().st_mode) == 0o600
    saved = file.read_text()
    assert all(part in saved for part in ("in broken", "no luck with [key]", "KeyError: 'inner'", "typer=="))
    assert not any(secret in saved + line for secret in (KEY, PASSWORD, "held-in-a-variable"))


def failing(error):
    def fail():
        raise error

    return labelgap(main=lambda: run_command(fail), crashes=True)


def test_the_details_quote_no_document_and_a_repeated_fault_keeps_one_file():
    review = "It's given me hiccups"
    errors = [ValueError(f"can't read {review!r} as 'int'\n[parameters: {review}]"), KeyError(review * 99)]
    errors[0].__cause__ = errors[0]
    file = details(failing(ExceptionGroup("both", errors)).err)
    assert "can't read [text] as 'int'" in file.read_text() and "hiccups" not in file.read_text()
    failing(ExceptionGroup("again", errors))
    assert list(file.parent.iterdir()) == [file]


def test_details_that_cannot_be_saved_still_give_one_line(tmp_path):
    (tmp_path / "home").write_text("a file")
    done = failing(RuntimeError())
    assert done.code == 1 and done.err.count("\n") == 1
    assert "RuntimeError could not be saved" in done.err


def test_the_details_say_where_a_worker_failed():
    fault = "import json, labelgap.cli.main as m, concurrent.futures as f\n"
    fault += "m.cli = lambda: f.ProcessPoolExecutor(1).submit(json.loads, '{').result()"
    assert "in raw_decode" in details(run(command(before=fault)).stderr.decode()).read_text()


def test_training_ends_in_one_line_too():
    program = "import labelgap_training.cli as t; t.open_workspace = lambda: 1 / 0; t.main()"
    done = run([sys.executable, "-c", program, "label"])
    [line] = done.stderr.decode().splitlines()
    assert done.returncode == 1 and "ZeroDivisionError" in details(line).read_text()


def test_a_crash_that_the_command_outlives_shows_no_traceback(tmp_path):
    stock(tmp_path)
    assert labelgap("watch", "add", "Lipitor", "--offline").code == 0
    in_thread = "import threading; t = threading.Thread(target=lambda: [][0]); t.start(); t.join(); 1 / 0"
    said = run(command("watch", "run", before=BREAK.format(in_thread))).stderr.decode()
    assert "Traceback" not in said
    assert re.findall(r"details of this (\w+) are in", said) == ["IndexError", "ZeroDivisionError"]


def test_a_servers_log_points_to_the_details(tmp_path):
    stock(tmp_path)
    log = tmp_path / "log"
    serve = command("serve", "--port", 0, before=BREAK.format(f"raise RuntimeError({KEY!r})"))
    variables = os.environ | {"LABELGAP_BRAVE_KEY": KEY}
    with log.open("w") as stream, started(serve, stderr=stream, env=variables):
        address = until(lambda: re.search(r"(http://\S+)\n", log.read_text()))[1]
        assert httpx.get(f"{address}/api/drugs/Lipitor/unrecognized", timeout=60).status_code == 500
        event = json.loads(until(lambda: re.search(r".*run crashed.*\n", log.read_text()))[0])
    assert "RuntimeError: [key]" in details(event["exception"]).read_text()
    assert KEY not in log.read_text() and "Traceback" not in log.read_text()
