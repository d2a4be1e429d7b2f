"""A real nats-server on loopback, and real daemons around it."""
import json
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from harness import BUILD, Spool, wait_until

NATS_SERVER = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")
TOKEN = "s3cr3t-Of-The-Tests"


def why_not():
    """The reason that no cluster can run here, or None."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    if "SPOOLD_NATS:BOOL=ON" not in cache or "libnats_FOUND:INTERNAL=1" not in cache:
        return "spoold was built without libnats"
    return None if NATS_SERVER else "nats-server is not installed"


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
        self.socket = socket.create_connection(("127.0.0.1", broker.port), timeout=60)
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
        return self.stream.read(int(line.split()[-1]) + 2)[:-2]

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

    def await_log(self, text, count=1):
        wait_until(lambda: self.log().count(text) >= count, repr(text))

    def close(self):
        if self.daemon and self.daemon.poll() is None:
            self.daemon.send_signal(signal.SIGCONT)
        super().close()
        assert TOKEN not in self.log()


class Cluster:
    """Makes the parts, and ends them. `stack` is a contextlib.ExitStack."""

    def __init__(self, home, stack, **broker_options):
        self.home, self.stack = Path(home), stack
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

    def client(self):
        client = Client(self.broker)
        self.stack.callback(client.close)
        return client
