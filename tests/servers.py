"""Real database servers on loopback. Each fixture starts its server on first use; `.ci/servers` installs them."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cret-Passw0rd"
TRINO_HOME = Path(os.environ.get("TRINO_HOME") or Path(__file__).parents[1] / ".tools/trino/opt/trino-server")
_names = (f"db{number}" for number in itertools.count(1))


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _find(program, *patterns):
    found = (str(path) for pattern in patterns for path in sorted(Path("/").glob(f"{pattern}/{program}"), reverse=True))
    return shutil.which(program) or next(found, None)


class Server:
    """One process with a folder of its own. `stop` then `start` is a restart, with the same port and data."""

    stop_signal = signal.SIGTERM
    drops_root = True

    def __init__(self):
        self.port = _free_port()
        # Not under pytest's own folder, which only its owner can enter.
        self.folder = Path(tempfile.mkdtemp(prefix="tieout-server-"))
        self._process = None
        self._launch = {"cwd": self.folder}
        if self.drops_root and os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self._launch["user"] = "nobody"

    def __enter__(self):
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(self.command(), stdout=log, stderr=log, **self._launch)
        give_up = time.monotonic() + 600
        while True:
            try:
                return self.ping()
            except Exception as error:
                if self._process.poll() is not None or time.monotonic() > give_up:
                    raise RuntimeError((self.folder / "log").read_text()[-3000:]) from error
                time.sleep(0.2)

    def stop(self):
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait()

    def ping(self):
        self.execute("SELECT 1")

    def execute(self, *statements, database=None):
        """Run statements as the administrator, and return the last one's rows."""
        connection = self.connect(database)
        try:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
                rows = [tuple(row) for row in cursor.fetchall()] if cursor.description else []
            return rows
        finally:
            connection.close()

    def new_database(self):
        """The name of an empty database, for `url` and `execute`."""
        self.execute(f"CREATE DATABASE {(name := next(_names))}")
        return name


class PostgreSQL(Server):
    stop_signal = signal.SIGINT

    @staticmethod
    def program():
        return _find("postgres", "usr/lib/postgresql/*/bin")

    def prepare(self):
        (self.folder / "password").write_text(PASSWORD)
        # English collation, as on most real servers: it does not sort as DuckDB does.
        options = "-D data -U tieout --pwfile password -A scram-sha-256 -E UTF8 --no-sync --locale C"
        options += " --locale-provider icu --icu-locale en-US"
        initdb = Path(self.program()).resolve().with_name("initdb")
        subprocess.run([initdb, *options.split()], check=True, capture_output=True, **self._launch)

    def command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -F -c unix_socket_directories= -c timezone=America/New_York"
        return [self.program(), *options.split()]

    def url(self, database):
        return f"postgresql://tieout:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, database=None):
        import psycopg

        return psycopg.connect(self.url(database or "postgres"), autocommit=True)


class MariaDB(Server):
    @staticmethod
    def program():
        return _find("mariadbd", "usr/sbin")

    def prepare(self):
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--skip-test-db", "--innodb-log-file-size=8M"]
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True, **self._launch)
        (self.folder / "init.sql").write_text(
            f"GRANT ALL ON *.* TO tieout@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;"
        )

    def command(self):
        # Debian's own character set and collation, which ignores case and accents.
        options = f"""--no-defaults --datadir={self.folder}/data --socket={self.folder}/socket --port={self.port}
            --bind-address=127.0.0.1 --skip-name-resolve --init-file={self.folder}/init.sql --innodb-log-file-size=8M
            --innodb-flush-log-at-trx-commit=0 --character-set-server=utf8mb4 --collation-server=utf8mb4_general_ci"""
        return [self.program(), *options.split()]

    def url(self, database):
        return f"mysql://tieout:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, database=None):
        import pymysql

        login = {"user": "tieout", "password": PASSWORD, "database": database}
        return pymysql.connect(host="127.0.0.1", port=self.port, autocommit=True, ssl_disabled=True, **login)


class Trino(Server):
    """With the catalogs tpch and memory. Give `worker_of` a coordinator to add a worker to it."""

    stop_signal = signal.SIGKILL
    drops_root = False

    def __init__(self, *, worker_of=None, works=True):
        super().__init__()
        self._coordinator, self._works = worker_of or self, works

    @staticmethod
    def program():
        return (TRINO_HOME / "lib").is_dir() and shutil.which("java")

    def prepare(self):
        (self.folder / "etc/catalog").mkdir(parents=True)
        for plugin in ("tpch", "memory"):
            shutil.copytree(TRINO_HOME / "plugin" / plugin, self.folder / "plugin" / plugin, copy_function=os.symlink)
            (self.folder / f"etc/catalog/{plugin}.properties").write_text(f"connector.name={plugin}")
        leads = self._coordinator is self
        (self.folder / "etc/config.properties").write_text(
            f"coordinator={leads}\nhttp-server.http.port={self.port}\nhttp-server.log.enabled=false\n"
            f"discovery.uri=http://127.0.0.1:{self._coordinator.port}\nnode.environment=test\nnode.id=n{self.port}\n"
            "node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\ntask.concurrency=1\n"
            "query.max-history=10\nquery.min-expire-age=10s\noptimizer.join-reordering-strategy=NONE\n"
            + (f"node-scheduler.include-coordinator={self._works}\n" if leads else "")
        )

    def command(self):
        # The quick compiler alone starts it in half the time.
        options = "-Xmx1G -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M -XX:+UseSerialGC"
        options += " -Djdk.attach.allowAttachSelf=true -Duser.timezone=America/New_York -Dconfig=etc/config.properties"
        return ["java", *options.split(), "-cp", f"{TRINO_HOME}/lib/*", "io.trino.server.TrinoServer"]

    def ping(self):
        assert "SERVER STARTED" in (self.folder / "log").read_text()
        if self._works:
            self._coordinator.execute("SELECT count(*) FROM tpch.tiny.nation")

    def new_database(self):
        self.execute(f"CREATE SCHEMA memory.{(name := next(_names))}")
        return name

    def url(self, database):
        return f"trino://tieout@127.0.0.1:{self.port}/memory/{database}"

    def connect(self, database=None):
        from trino.dbapi import connect

        return connect(host="127.0.0.1", port=self.port, user="tieout", catalog="memory", schema=database)


@contextmanager
def _running(kind, needs):
    needs(kind.program(), kind.__name__)
    with kind() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql(needs):
    with _running(PostgreSQL, needs) as server:
        yield server


@pytest.fixture
def postgresql_url(postgresql):
    """The URL of a new, empty database."""
    return postgresql.url(postgresql.new_database())


@pytest.fixture(scope="session")
def mariadb(needs):
    with _running(MariaDB, needs) as server:
        yield server


@pytest.fixture(scope="module")
def trino(needs):
    """It takes a gigabyte and most of a minute to start, so its tests are kept in one module."""
    with _running(Trino, needs) as server:
        yield server
