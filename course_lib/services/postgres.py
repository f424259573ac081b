"""Connections to the database in COURSE_DATABASE_URL, and what to do when one fails."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg_pool import ConnectionPool, PoolTimeout

from course_lib import settings
from course_lib.settings import SetupError

_WAIT_SECONDS = 5
_START_IT = "Start it (`course db start` for the private one), or correct COURSE_DATABASE_URL."


@contextmanager
def connect(vectors: bool = False) -> Iterator[psycopg.Connection]:
    """An autocommit connection. With `vectors`, pgvector is enabled and NumPy arrays pass as vectors."""
    parameters = _parameters()
    try:
        connection = psycopg.connect(**parameters, autocommit=True)
    except psycopg.Error as error:
        raise SetupError(_why_refused(str(error), parameters)) from None
    try:
        with connection:
            if vectors:
                _enable_pgvector(connection)
            yield connection
    except psycopg.errors.InsufficientPrivilege as error:
        raise SetupError(
            f"PostgreSQL says: {error.diag.message_primary}. Use a database that your user owns, "
            "such as the one from `course db start`, or ask its administrator for CREATE on the database "
            "and on its schema public."
        ) from None
    except psycopg.errors.InvalidSchemaName as error:
        raise SetupError(
            f"PostgreSQL says: {error.diag.message_primary}. Your user's search path needs a schema that "
            "it may create tables in, such as public: see `SHOW search_path;`."
        ) from None
    except psycopg.OperationalError:
        if connection.broken:
            raise SetupError(f"The connection to PostgreSQL was lost. {_START_IT}") from None
        raise


class _Pool(ConnectionPool[psycopg.Connection[DictRow]]):
    def getconn(self, timeout: float | None = None) -> psycopg.Connection[DictRow]:
        try:
            return super().getconn(timeout)
        except PoolTimeout:
            raise SetupError(f"PostgreSQL has stopped answering. {_START_IT}") from None

    @contextmanager
    def connection(self, timeout: float | None = None) -> Iterator[psycopg.Connection[DictRow]]:
        try:
            with super().connection(timeout) as connection:
                yield connection
        except psycopg.DataError as error:
            if not re.search(r"\\u0000|\bNUL\b", str(error)):
                raise
            raise ValueError(
                "PostgreSQL cannot store the NUL character, and a text in the state, in the Store or in an id "
                'has one. Take it out where that text comes in: text.replace("\\0", "").'
            ) from None


@contextmanager
def pool(schema: str | None = None) -> Iterator[_Pool]:
    """A pool as LangGraph's saver and Store need it, which creates its tables in `schema`."""

    def prefer_schema(connection: psycopg.Connection[DictRow]) -> None:
        connection.execute(
            "SELECT set_config('search_path', %s || ',' || current_setting('search_path'), false)", [schema]
        )

    with connect():  # a pool only retries and times out, whereas this says what is wrong
        pass
    with _Pool(
        kwargs={**_parameters(), "autocommit": True, "prepare_threshold": 0, "row_factory": dict_row},
        min_size=1,
        max_size=8,
        timeout=_WAIT_SECONDS,
        check=ConnectionPool.check_connection,
        configure=prefer_schema if schema else None,
    ) as opened:
        yield opened


@contextmanager
def setting_up() -> Iterator[psycopg.Connection]:
    """Lets one process at a time create tables, since two that start together would collide."""
    with connect() as connection:
        # Waiting inside the server would deadlock with the holder's CREATE INDEX CONCURRENTLY.
        while connection.execute("SELECT pg_try_advisory_lock(hashtext('course setup'))").fetchone() != (
            True,
        ):
            time.sleep(0.05)
        yield connection


def _enable_pgvector(connection: psycopg.Connection) -> None:
    if not connection.execute("SELECT 1 FROM pg_extension WHERE extname = 'vector'").fetchone():
        if not connection.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchone():
            raise SetupError(
                "This PostgreSQL server lacks the pgvector extension. Install pgvector on it, or create "
                "the environment in environment.yml and run `course db start`."
            )
        with setting_up():
            try:
                connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
            except psycopg.errors.InsufficientPrivilege:
                raise SetupError(
                    "The pgvector extension is not enabled in this database, and your user may not enable it. "
                    "Ask its administrator to run `CREATE EXTENSION vector;` there."
                ) from None
    [(schema, on_path)] = connection.execute(
        """SELECT extnamespace::regnamespace::text, to_regtype('vector') IS NOT NULL
        FROM pg_extension WHERE extname = 'vector'"""
    )
    if not on_path:
        raise SetupError(
            f"pgvector is in the schema {schema}, which is not on your user's search path. Run "
            f'`ALTER ROLE CURRENT_USER SET search_path = "$user", public, {schema};` in this database. '
            f"If that does not help, ask its administrator for USAGE on {schema}."
        )
    register_vector(connection)


def may_send_password_in_clear() -> bool:
    """By default libpq tries TLS, and goes on without it if the server, or someone between, declines."""
    parameters = _parameters()
    hosts = str(parameters.get("hostaddr") or parameters.get("host", "")).split(",")
    sslmode = parameters.get("sslmode") or os.environ.get("PGSSLMODE")
    return (
        bool(parameters.get("password") or os.environ.get("PGPASSWORD"))
        and sslmode not in ("require", "verify-ca", "verify-full")
        and any(host and host[0] not in "/@" and not settings.is_this_machine(host) for host in hosts)
    )


def _parameters() -> dict[str, Any]:
    """The URL's parts. libpq's own complaints quote the URL, password and all, so none is passed on."""
    url = settings.current().database_url
    if not url:
        raise SetupError("COURSE_DATABASE_URL is not set. `course db start` prints a value for it.")
    url = re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url, flags=re.IGNORECASE)
    try:
        parameters = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        parameters = {}
    # After an unescaped @ or /, libpq would take the rest of a password for the host or the database.
    stray_at = re.match(r"postgresql://[^@/]*[@/].*@", url, re.DOTALL)
    if not parameters or stray_at or not re.fullmatch(r"[\d,]*", str(parameters.get("port", ""))):
        raise SetupError(
            "COURSE_DATABASE_URL should look like postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
            "In a password, write @ as %40, / as %2F, % as %25 and a space as %20."
        )
    return {"connect_timeout": _WAIT_SECONDS, "client_encoding": "utf8", **parameters}


def _why_refused(reason: str, parameters: dict[str, Any]) -> str:
    server = (
        f"PostgreSQL at {parameters.get('host', 'the default socket')}, port {parameters.get('port', 5432)},"
    )
    if re.search(r'authentication|password|role ".*" does not exist|pg_hba', reason):
        return f"{server} refused the login. Check the user and the password in COURSE_DATABASE_URL."
    if re.search(r'database ".*" does not exist', reason):
        return f"{server} has no such database. Make it with `createdb`, or correct COURSE_DATABASE_URL."
    if re.search(r"Is the server running|timeout|resolve", reason):
        return f"{server} cannot be reached. {_START_IT}"
    for secret in filter(None, map(parameters.get, ("password", "sslpassword"))):
        reason = reason.replace(secret, "***")
    return f"{server} cannot be used: {reason.splitlines()[0]}. Check COURSE_DATABASE_URL."
