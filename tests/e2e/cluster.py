"""A real nats-server on loopback, and real daemons around it."""
import contextlib
import json
import shutil
import signal
import socket
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BUILD, PATIENCE, Spool, spoolctl, wait_until

NATS_SERVER = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")
BUILT_WITH_NATS = all(line in (BUILD / "CMakeCache.txt").read_text()
                      for line in ("SPOOLD_NATS:BOOL=ON", "libnats_FOUND:INTERNAL=1"))
TOKEN = "s3cr3t-Of-The-Tests"

needs_nats = pytest.mark.skipif(not (BUILT_WITH_NATS and NATS_SERVER),
                                reason="it takes libnats, and scripts/install-packages servers")


@dataclass
class Message:
    """The start of a message between two spoolds: see daemon/cluster/message.h."""
    MARK = 0x73706F6F6C430100
    PRESENCE, HOLD, RESULT, KEEP = 0, 2, 4, 7
    kind: int
    sender: int
    job: int

    @classmethod
    def read(cls, data):
        mark, sender, job = struct.unpack_from("<3Q", data)
        return cls(mark - cls.MARK, sender, job)

    def write(self, piece=b""):
        return struct.pack("<8Q", self.MARK + self.kind, self.sender, self.job, 0, 0, len(piece),
                           0, len(piece)) + piece

    def reply_subject(self):
        return f"spoold1.to.{self.sender:016x}.0"


class Broker:
    """It keeps its port, and never its store, from one start to the next."""

    def __init__(self, home, options):
        self.home = Path(home)
        self.home.mkdir()
        self.options = {"jetstream": {"store_dir": str(self.home / "store")},
                        "authorization": {"token": TOKEN}, **options}
        self.port = -1
        self.start()

    def start(self):
        shutil.rmtree(self.home / "store", ignore_errors=True)
        options = {key: value for key, value in self.options.items() if value is not None}
        (self.home / "nats.conf").write_text(json.dumps(options, indent=1))
        log = self.home / "nats.log"
        with log.open("wb") as stream:
            self.process = subprocess.Popen(
                [NATS_SERVER, "-c", self.home / "nats.conf", "-a", "127.0.0.1",
                 "-p", str(self.port)], stderr=stream)
        wait_until(lambda: "Server is ready" in log.read_text() or self.process.poll(), "NATS")
        assert self.process.poll() is None, log.read_text()
        self.port = int(log.read_text().split("connections on 127.0.0.1:")[1].split()[0])

    def kill(self):
        self.process.kill()
        self.process.wait()


class Client:
    """Enough of the NATS protocol to listen in, and to send what no spoold would."""

    def __init__(self, broker):
        self.socket = socket.create_connection(("127.0.0.1", broker.port), timeout=PATIENCE)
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

    def request(self, subject):
        self.subscribe("reply")
        self.publish(subject, b"", "reply")
        return wait_until(lambda: dict([self.receive()]).get("reply"))

    def await_message(self, kind):
        wait_until(lambda: self.receive()[1].startswith(struct.pack("<Q", Message.MARK + kind)))

    def answer(self, request, kind, piece=b""):
        self.publish(request.reply_subject(), Message(kind, 1, request.job).write(piece))

    def pose_as_machine(self):
        """Says once that a machine with one worker has the puppet, and the default limits."""
        def text(data):
            return struct.pack("<Q", len(data)) + data

        self.publish("spoold1.machines", Message(Message.PRESENCE, 1, 0).write() + text(b"posing")
                     + struct.pack("<3Q", 1, 0, 1) + text(b"puppet") + text(b"1")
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

    def __init__(self, home, stack, **broker_options):
        self.home, self.stack = Path(home), stack
        self.home.mkdir()
        self.nodes = 0
        self.broker = Broker(self.home / "broker", broker_options)
        stack.callback(self.broker.kill)
        (self.home / "nats.token").write_text(TOKEN + "\n")
        self.keys = {"url": f"nats://127.0.0.1:{self.broker.port}", "lease": "2s",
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

    def client(self, subject):
        client = Client(self.broker)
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
