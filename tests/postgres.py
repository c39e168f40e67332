"""A real PostgreSQL server on loopback, which lasts as long as the tests."""

import os
import shutil
import socket
import subprocess
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

PASSWORD = "not-for-logs"


def require(present, reason):
    """CI has to run everything, so there a missing part is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._port = programs, folder, free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        for path in (folder, folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        login = ["--username=labelgap", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--no-locale", *login)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    @contextmanager
    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        try:
            yield self._url(name)
        finally:
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://labelgap:{PASSWORD}@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgres():
    # Debian keeps the server's programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    require(initdb and find_spec("psycopg"), "needs PostgreSQL's server programs and the `postgres` extra")
    with TemporaryDirectory() as folder:
        server = Postgres(Path(initdb).resolve().parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
