"""The PostgreSQL backend, for a database that several servers share."""

from collections.abc import Mapping
from importlib.util import find_spec

from sqlalchemy import URL, Connection, Table, create_engine, func, make_url, select
from sqlalchemy.dialects.postgresql import Insert, insert
from sqlalchemy.exc import ArgumentError

from labelgap.core.errors import BadInput
from labelgap.store.database import backend

CONNECTIONS = 15
CONNECT_SECONDS = 10
# Any number will do, as long as every writer takes the same.
_WRITE_LOCK = 0x6C6162656C676170


class Postgres:
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    read_only = False

    def __init__(self, address: str) -> None:
        url = _parsed(address)
        self.name = URL.create("postgresql", None, None, url.host, url.port, url.database).render_as_string()
        self.begin_writing = (
            "BEGIN ISOLATION LEVEL READ COMMITTED; "
            f"SET LOCAL lock_timeout = '{backend.LOCK_WAIT_SECONDS}s'; "
            # A server that freezes or drops off the network must not keep the lock from the others.
            "SET LOCAL idle_in_transaction_session_timeout = '5min'; "
            f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"autocommit": True, "connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"},
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_timeout=backend.LOCK_WAIT_SECONDS,
            pool_pre_ping=True,
        )

    def insert(self, table: Table) -> Insert:
        return insert(table)

    def is_sound(self, connection: Connection) -> bool:
        """Always true: PostgreSQL checks each page as it reads it, and a client can check no more."""
        return True

    def overwrite_deleted(self, connection: Connection) -> bool:
        """Always false: a client cannot wipe the write-ahead log, replicas or archives."""
        return False

    def counters(self, connection: Connection) -> dict[str, int]:
        rows = connection.exec_driver_sql(
            "SELECT sequencename, last_value FROM pg_sequences "
            "WHERE schemaname = current_schema() AND last_value IS NOT NULL"
        )
        return {row.sequencename.removesuffix("_id_seq"): row.last_value for row in rows}

    def set_counters(self, connection: Connection, counters: Mapping[str, int]) -> None:
        for table, highest in counters.items():
            connection.execute(select(func.setval(func.pg_get_serial_sequence(table, "id"), highest)))


def _parsed(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    # A bare "@" in the password would put the rest of it into the host, which messages show.
    if not url or url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
        raise BadInput(
            "LABELGAP_DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any @ in the password written as %40."
        )
    if not find_spec("psycopg"):
        raise BadInput("LABELGAP_DATABASE_URL needs a driver: pip install 'labelgap[postgres]'.")
    return url
