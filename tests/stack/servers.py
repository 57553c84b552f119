"""Real PostgreSQL, Redis and S3 (SeaweedFS) servers, on private ports of the loopback address."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import boto3
import psutil
import psycopg
import redis
from botocore.config import Config

DEBIAN_POSTGRESQL = [str(path) for path in Path("/usr/lib/postgresql").glob("*/bin")]
PATH = os.pathsep.join([*DEBIAN_POSTGRESQL, os.environ["PATH"], "/usr/sbin"])
OWNER = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
# Below the range from which the system gives clients their ports, so that none of them can take
# the port of a server that is being restarted.
# Each of a run's processes has a range of its own.
worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw-1").removeprefix("gw")) + 1
ports = count(10_000 + ((os.getppid() if worker else os.getpid()) % 16 * 5 + worker) * 250)


def are_installed():
    return all(shutil.which(name, path=PATH) for name in ("initdb", "redis-server", "weed"))


def free_port():
    for port in ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_until(condition, seconds=180, despite=OSError):
    deadline, cause = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except despite as error:
            cause = error
        time.sleep(0.2)
    raise TimeoutError(f"Still waiting after {seconds} s") from cause


class Process:
    """A program with its children, which can be killed, frozen and started again."""

    def __init__(self, command, **options):
        self.command, self.options = list(map(str, command)), options
        self.start()

    def start(self):
        self.running = subprocess.Popen(self.command, **self.options)

    def family(self):
        if self.running.poll() is not None:
            return []
        parent = psutil.Process(self.running.pid)
        return [parent, *parent.children(recursive=True)]

    def signal(self, number):
        family = self.family()
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)
        return family

    def kill(self):
        self.signal(signal.SIGSTOP)  # so that it starts no further children
        self.signal(signal.SIGKILL)
        self.running.wait()

    def revive(self):
        if self.running.poll() is not None:
            self.start()


class Servers:
    def __init__(self, durable=True):
        self.folder = Path(tempfile.mkdtemp(prefix="reviewapp-servers-"))
        self.folder.chmod(0o711)
        self.secret, self.numbers, self.processes = secrets.token_hex(12), count(), {}
        self.database_port, self.redis_port, self.s3_port = (free_port() for _ in range(3))
        self.log = (self.folder / "log").open("w")
        try:
            self._start_s3()
            self._start_redis()
            self._start_postgresql(durable)
            self.wait()
        except BaseException:
            print((self.folder / "log").read_text()[-3000:])
            self.stop()
            raise

    def wait(self):
        wait_until(lambda: self._execute("SELECT 1"), 90, Exception)
        wait_until(redis.Redis("127.0.0.1", self.redis_port).ping, 90, Exception)
        wait_until(lambda: self.s3.create_bucket(Bucket="files"), 90, Exception)
        wait_until(lambda: self.s3.put_object(Bucket="files", Key="ready"), 90, Exception)

    def new_settings(self):
        """For one more installation, apart from the others."""
        number = next(self.numbers)
        self._execute(f"CREATE DATABASE app{number}")
        return {
            "REVIEWAPP_DATABASE_URL": self._database_url(f"app{number}"),
            "REVIEWAPP_BROKER_URL": f"redis://127.0.0.1:{self.redis_port}/{number}",
            "REVIEWAPP_STORAGE_URL": f"s3://app:{self.secret}@files/app{number}"
            f"?endpoint=http://127.0.0.1:{self.s3_port}&region=us-east-1",
        }

    def pooled(self, database_url):
        """The same database, behind a PgBouncer that keeps nothing between transactions."""
        port, home = free_port(), self.folder / "postgresql"
        (home / "users").write_text(f'"app" "{self.secret}"')
        (home / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.database_port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {home}/users\npool_mode = transaction\n"
            "server_reset_query_always = 1\n"
        )
        for name in ("users", "pgbouncer.ini") if OWNER else ():
            shutil.chown(home / name, **OWNER)
        self._start(f"pgbouncer {port}", "pgbouncer", [home / "pgbouncer.ini"], **OWNER)
        url = database_url.replace(f":{self.database_port}/", f":{port}/")
        wait_until(lambda: psycopg.connect(url), 30, psycopg.OperationalError).close()
        return url

    def stop(self):
        for name, process in self.processes.items():
            if name == "postgresql":  # lets it give its shared memory back
                process.signal(signal.SIGCONT)
                process.running.send_signal(signal.SIGQUIT)
                with suppress(subprocess.TimeoutExpired):
                    process.running.wait(10)
            process.kill()
        self.log.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _database_url(self, name):
        return f"postgresql://app:{self.secret}@127.0.0.1:{self.database_port}/{name}"

    def _execute(self, sql):
        with psycopg.connect(self._database_url("postgres"), autocommit=True) as connection:
            return connection.execute(sql)

    def _start(self, name, program, arguments, **options):
        command = [shutil.which(program, path=PATH), *arguments]
        output = {"stdout": self.log, "stderr": self.log, "cwd": self.folder}
        self.processes[name] = Process(command, **output, **options)

    def _start_postgresql(self, durable):
        (home := self.folder / "postgresql").mkdir()
        (home / "password").write_text(self.secret)
        for path in (home, home / "password") if OWNER else ():
            shutil.chown(path, **OWNER)
        setup = ["-D", home / "data", "-U", "app", "-A", "password", "--pwfile", home / "password"]
        self._start("postgresql", "initdb", [*setup, "-E", "UTF8", "--no-locale", "-N"], **OWNER)
        assert self.processes["postgresql"].running.wait() == 0
        serve = ["-D", home / "data", "-h", "127.0.0.1", "-p", self.database_port, "-k", ""]
        self._start("postgresql", "postgres", serve + ["-F"] * (not durable), **OWNER)

    def _start_redis(self):
        arguments = ["--bind", "127.0.0.1", "--port", self.redis_port, "--databases", 99]
        self._start("redis", "redis-server", [*arguments, "--save", ""])

    def _start_s3(self):
        keys = [{"accessKey": "app", "secretKey": self.secret}]
        identity = {"name": "app", "credentials": keys, "actions": ["Admin", "Read", "Write"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        arguments = ["server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false"]
        arguments += ["-master.peers=none", "-master.volumeSizeLimitMB=500", "-volume.max=30"]
        arguments += ["-s3", "-s3.config=s3.json", f"-s3.port={self.s3_port}", "-s3.port.iceberg=0"]
        for part in ("master", "volume", "filer"):
            arguments += [f"-{part}.port={free_port()}", f"-{part}.port.grpc={free_port()}"]
        arguments += [f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")]
        self._start("s3", "weed", [*arguments, f"-s3.port.grpc={free_port()}"])
        self.s3 = boto3.client(
            "s3",
            aws_access_key_id="app",
            aws_secret_access_key=self.secret,
            endpoint_url=f"http://127.0.0.1:{self.s3_port}",
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}),
        )
