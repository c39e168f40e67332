"""Schemathesis against a real server on loopback."""

import subprocess
import sys

from tests.review.staged import Stage

# Most requests name what is stored, or they would never get past "not found".
CONFIGURATION = """
[parameters]
"path.name" = "Lipitor"
"path.effect_id" = "hair-loss"
"query.name" = "upload.csv"
"""


def test_no_request_that_the_schema_suggests_is_a_server_error(extra, client, tmp_path):
    Stage(tmp_path).run()
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    options = ["--checks=not_a_server_error", "--phases=fuzzing", "--max-examples=8", "--seed=1"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout
