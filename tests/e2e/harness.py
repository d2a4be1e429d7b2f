"""Runs the real programs on real spools."""
import os
import signal
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPOOLD_BUILD", SOURCE / "build")).resolve()
CASES = Path(os.environ.get("SPOOLD_CASES", SOURCE.parent / "shared/cases"))
SPOOLD = BUILD / "bin/spoold"
SPOOLCTL = BUILD / "bin/spoolctl"
SANITIZED = "SPOOLD_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()

# Only ever waited out by a test that is failing, so lower it while you debug one.
PATIENCE = int(os.environ.get("SPOOLD_PATIENCE", 60))

BLOCKS_JOB = b"3\nmove 2 onto 0\nquit\n"
BLOCKS_RESULT = b"0: 0 2\n1: 1\n2:\n"


def plugin_folder(name):
    return BUILD / "tests/plugins" / name


def wait_until(condition, what="the condition", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return value


def run(*command, stdin=b"", **options):
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=5 * PATIENCE,
                            **options)
    assert_no_sanitizer_report(result.stderr)
    return result


def spoolctl(*arguments, **options):
    return run(SPOOLCTL, *arguments, **options)


def children(process):
    try:
        return list(map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()))
    except OSError:
        return []


def descendants(process):
    return [found for child in children(process) for found in (child, *descendants(child))]


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def assert_no_sanitizer_report(log):
    assert b"Sanitizer" not in log and b"runtime error:" not in log, log.decode(errors="replace")


def snapshot(top):
    return {path: (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for path in [top, *top.rglob("*")] for status in [path.lstat()]}


class Spool:
    """A spool in `home`, with its settings and its log. Names are relative, as "blocks/a"."""

    def __init__(self, home):
        self.home = Path(home)
        self.root = self.home / "spool"
        self.config = self.home / "spoold.conf"
        self.log_file = self.home / "spoold.log"
        self.program = SPOOLD
        self.daemon = None
        self.configure()

    def configure(self, sections="", **settings):
        """Writes the settings: the puppet plugin, no `settle`, and what is given here.

        A key that is given as None has its default."""
        keys = {"spool": self.root, "plugins": plugin_folder("puppet"), "settle": "0ms",
                **settings}
        lines = "".join(f"{key} = {value}\n" for key, value in keys.items() if value is not None)
        self.config.write_text(f"[spoold]\n{lines}{sections}")

    def spawn(self, *flags, wrapper=(), **options):
        with self.log_file.open("ab") as log:
            self.daemon = subprocess.Popen(
                [*wrapper, self.program, "--config", self.config, *flags], stderr=log, **options)
        return self.daemon

    def start(self, *flags, **options):
        """Returns once the daemon has made its folders."""
        starts = self.log().count("is watching")
        self.spawn(*flags, **options)
        wait_until(lambda: self.log().count("is watching") > starts
                   or self.daemon.poll() is not None, "the daemon to start")
        assert self.daemon.poll() is None, self.log()

    def once(self, **options):
        """Runs `spoold --once` and returns its exit status."""
        return self.spawn("--once", **options).wait(5 * PATIENCE)

    def stop(self, how=signal.SIGTERM):
        self.daemon.send_signal(how)
        assert self.daemon.wait(PATIENCE) == (-how if how == signal.SIGKILL else 0), self.log()

    def reload(self):
        """Returns whether the daemon took the new settings."""
        before = len(self.log())
        self.daemon.send_signal(signal.SIGHUP)
        wait_until(lambda: "reloaded" in self.log()[before:], "the reload")
        return "not reloaded" not in self.log()[before:]

    def close(self):
        try:
            if self.daemon and self.daemon.poll() is None:
                self.stop()
        finally:
            if self.daemon:
                self.daemon.kill()
                self.daemon.wait()
            print(self.log()[-4000:])
        assert_no_sanitizer_report(self.log().encode())

    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def workers(self):
        return children(self.daemon.pid)

    def processes(self):
        """The workers and all that they have started."""
        return descendants(self.daemon.pid)

    def drop(self, name, data):
        """Puts a finished file into in/, by rename."""
        (self.home / "next").write_bytes(data)
        (self.home / "next").rename(self.root / "in" / name)

    def outcome(self, name):
        """Waits for NAME.out or NAME.err, and returns its path."""
        paths = [self.root / "out" / f"{name}.{ending}" for ending in ("out", "err")]
        return wait_until(lambda: next((path for path in paths if path.exists()), None),
                          f"the outcome of {name!r}")

    def result(self, name):
        path = self.outcome(name)
        assert path.suffix == ".out", path.read_text()
        return path.read_bytes()

    def error(self, name):
        path = self.outcome(name)
        assert path.suffix == ".err", path.read_bytes()[:200]
        return path.read_text()

    def files(self, area):
        """All but the folders below one of the spool's, as sorted relative names."""
        top = self.root / area
        return sorted(str(path.relative_to(top)) for path in top.rglob("*")
                      if path.is_symlink() or not path.is_dir())
