"""A real nats-server on loopback, and real daemons around it."""
import contextlib
import json
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BUILD, PATIENCE, Spool, spoolctl, wait_until

# scripts/test unpacks one into the build folder, if none is installed.
NATS_SERVER = shutil.which("nats-server") or shutil.which(
    "nats-server", path=f"/usr/sbin:{BUILD}/nats-server/usr/sbin")
BUILT_WITH_NATS = all(line in (BUILD / "CMakeCache.txt").read_text()
                      for line in ("SPOOLD_NATS:BOOL=ON", "libnats_FOUND:INTERNAL=1"))
TOKEN = "s3cr3t-Of-The-Tests"

needs_nats = pytest.mark.skipif(not (BUILT_WITH_NATS and NATS_SERVER),
                                reason="it takes libnats, and the nats-server of scripts/test")


@dataclass
class Message:
    """The start of a message between two spoolds: see daemon/cluster/message.h."""
    MARK = 0x73706F6F6C430200
    PRESENCE, PROGRESS, RESULT, CHUNK, KEEP = 0, 2, 3, 7, 8
    kind: int
    sender: int
    job: bytes = b""

    @classmethod
    def read(cls, data):
        mark, sender, size = struct.unpack_from("<3Q", data)
        return cls(mark - cls.MARK, sender, data[24:24 + size])

    def write(self, chunk=b"", mark=MARK, nanoseconds=0, total=0, offset=0):
        return (struct.pack("<2Q", mark + self.kind, self.sender) + text(self.job)
                + struct.pack("<5Q", nanoseconds, 0, total or len(chunk), offset, len(chunk))
                + chunk)

    def reply_subject(self):
        return f"spoold1.to.{self.sender:016x}.M"


def text(data):
    return struct.pack("<Q", len(data)) + data


class Broker:
    """One nats-server. It keeps its port from one start to the next."""

    def __init__(self, home, options, host="127.0.0.1"):
        self.home = Path(home)
        self.home.mkdir()
        self.options = {"authorization": {"token": TOKEN}, "jetstream": {}, **options}
        if self.options["jetstream"] is not None:
            self.options["jetstream"] = {"store_dir": str(self.home / "store"),
                                         **self.options["jetstream"]}
        self.host, self.port = host, -1
        self.start()

    def start(self, keep_store=False):
        if not keep_store:
            shutil.rmtree(self.home / "store", ignore_errors=True)
        options = {key: value for key, value in self.options.items() if value is not None}
        (self.home / "nats.conf").write_text(json.dumps(options, indent=1))
        log = self.home / "nats.log"
        with log.open("wb") as stream:
            self.process = subprocess.Popen(
                [NATS_SERVER, "-c", self.home / "nats.conf", "-a", self.host,
                 "-p", str(self.port)], stderr=stream)
        wait_until(lambda: "Server is ready" in log.read_text() or self.process.poll(), "NATS")
        assert self.process.poll() is None, log.read_text()
        self.port = int(log.read_text().split(f"client connections on {self.host}:")[1].split()[0])
        self.url = f"nats://{self.host}:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.wait()


class SlowLink:
    """A proxy in front of a broker, which passes `rate` bytes a second each way."""

    def __init__(self, broker, rate):
        self.server = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self.server.getsockname()[1]}"
        self.broker, self.rate = broker, rate
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while near := self.server.accept()[0]:
                far = socket.create_connection((self.broker.host, self.broker.port))
                for ends in (near, far), (far, near):
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(4096):
                time.sleep(len(data) / self.rate)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.server.shutdown(socket.SHUT_RDWR)
        self.server.close()


class Client:
    """Enough of the NATS protocol to listen in, and to send what no spoold would."""

    def __init__(self, broker):
        self.socket = socket.create_connection((broker.host, broker.port), timeout=PATIENCE)
        self.stream = self.socket.makefile("rb")
        self.socket.sendall(b"CONNECT %s\r\n" % json.dumps(
            {"auth_token": TOKEN, "verbose": False}).encode())

    def subscribe(self, subject):
        self.socket.sendall(f"SUB {subject} {subject}\r\nPING\r\n".encode())
        while self.stream.readline() != b"PONG\r\n":
            pass

    def publish(self, subject, data, reply=""):
        self.socket.sendall(f"PUB {subject} {reply} {len(data)}\r\n".encode() + data + b"\r\n")

    def receive(self):
        while not (line := self.stream.readline()).startswith(b"MSG"):
            assert line, "the broker hung up"
            if line == b"PING\r\n":
                self.socket.sendall(b"PONG\r\n")
        return line.split()[1].decode(), self.stream.read(int(line.split()[-1]) + 2)[:-2]

    def call(self, verb, **request):
        """JetStream's answer; or {}, if it has none in two seconds."""
        reply = f"reply{secrets.token_hex(8)}"
        self.subscribe(reply)
        self.publish(f"$JS.API.{verb}", json.dumps(request).encode() if request else b"", reply)
        alarm = threading.Timer(2, self.publish, (reply, b"{}"))
        alarm.start()
        try:
            return json.loads(wait_until(lambda: dict([self.receive()]).get(reply)))
        finally:
            alarm.cancel()
            alarm.join()

    def await_message(self, kind):
        wait_until(lambda: self.receive()[1].startswith(struct.pack("<Q", Message.MARK + kind)))

    def answer(self, request, kind, chunk=b"", **fields):
        self.publish(request.reply_subject(), Message(kind, 1, request.job).write(chunk, **fields))

    def pose_as_machine(self, mark=Message.MARK):
        """Says once that a machine with one worker has the puppet, and the default limits."""
        self.publish("spoold1.machines", Message(Message.PRESENCE, 1).write(mark=mark)
                     + text(b"posing") + struct.pack("<3Q", 1, 0, 1) + text(b"puppet") + text(b"1")
                     + struct.pack("<5Q", 60_000, 1 << 30, 256 << 20, 256 << 20, 10_000))

    def close(self):
        self.stream.close()
        self.socket.close()


class Node(Spool):
    """A daemon with a [cluster] section: a spool's, or a joined machine's."""

    def __init__(self, home, cluster):
        home.mkdir()
        self.cluster = cluster
        super().__init__(home)

    def configure(self, sections="", cluster=None, **settings):
        super().configure(self.cluster.section(**cluster or {}) + sections, **settings)

    def join(self):
        self.spawn("--join")

    def name(self):
        return f"{socket.gethostname()}/{self.daemon.pid}"

    def freeze(self):
        self.daemon.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.daemon.send_signal(signal.SIGCONT)

    def drop_all(self, jobs):
        for name, data in jobs.items():
            self.drop(name, data)

    def status(self):
        return json.loads(spoolctl("status", "--spool", self.root, "--json").stdout)

    def await_status(self, text):
        wait_until(lambda: text.encode() in spoolctl("status", "--spool", self.root).stdout,
                   repr(text))

    def check_all(self, jobs):
        """Each job has one outcome, which is its echo."""
        for name, data in jobs.items():
            assert self.result(name) == data
        assert self.files("out") == sorted(f"{name}.out" for name in jobs)
        assert len(self.files("done")) == len(jobs) and self.files("failed") == []

    def await_metric(self, line):
        wait_until(lambda: line in (self.root / "work/metrics.prom").read_text().splitlines(), line)

    def await_log(self, text, count=1):
        wait_until(lambda: self.log().count(text) >= count, repr(text))

    def close(self):
        if self.daemon and self.daemon.poll() is None:
            self.thaw()
        super().close()
        assert TOKEN not in self.log()


class Cluster:
    """Makes the parts, and ends them. `stack` is a contextlib.ExitStack."""

    def __init__(self, home, stack, broker_nodes=1, **broker_options):
        self.home, self.stack = Path(home), stack
        self.home.mkdir()
        self.nodes = 0
        # The nodes must know each other's addresses beforehand, so they get a net of their own.
        net = f"127.{1 + secrets.randbelow(254)}.{secrets.randbelow(256)}"
        hosts = [f"{net}.{n + 1}" for n in range(broker_nodes)] if broker_nodes > 1 else []
        self.brokers = []
        for host in hosts or ["127.0.0.1"]:
            routes = {"name": "tests", "listen": f"{host}:16222",
                      "routes": [f"nats://{other}:16222" for other in hosts if other != host]}
            options = {"server_name": f"n{host[-1]}", "cluster": routes} if hosts else {}
            self.brokers.append(Broker(self.home / host, {**options, **broker_options}, host))
            stack.callback(self.brokers[-1].kill)
        self.broker = self.brokers[0]
        (self.home / "nats.token").write_text(TOKEN + "\n")
        self.keys = {"url": " ".join(broker.url for broker in self.brokers),
                     "token_file": "../nats.token"}

    def section(self, **changes):
        keys = {**self.keys, **changes}
        return "[cluster]\n" + "".join(f"{key} = {keys[key]}\n" for key in keys if keys[key])

    def node(self, **settings):
        self.nodes += 1
        node = Node(self.home / f"node{self.nodes}", self)
        self.stack.callback(node.close)
        node.configure(**settings)
        return node

    def spool(self, **settings):
        node = self.node(**{"workers": 0, "rescan": "200ms", **settings})
        node.start()
        return node

    def machine(self, **settings):
        node = self.node(**{"workers": 1, **settings})
        node.join()
        return node

    def client(self, subject="nothing", broker=None):
        client = Client(broker or self.broker)
        self.stack.callback(client.close)
        client.subscribe(subject)
        return client

    @contextlib.contextmanager
    def mute_broker(self):
        """A server that asks for TLS and then says no more."""
        with socket.create_server(("127.0.0.1", 0)) as server, contextlib.ExitStack() as stack:
            def await_handshake():
                server.settimeout(PATIENCE)
                peer = stack.enter_context(server.accept()[0])
                peer.sendall(b'INFO {"tls_required":true}\r\n')
                assert peer.recv(1)

            yield f"tls://127.0.0.1:{server.getsockname()[1]}", await_handshake
