"""What [cluster] refuses. These only run --check, which connects to nothing."""
import pytest
from cluster import BUILT_WITH_NATS, TOKEN
from harness import SPOOLD, run

with_nats = pytest.mark.skipif(not BUILT_WITH_NATS, reason="spoold was built without libnats")
LOCAL = "url = nats://127.0.0.1:4222\n"


def check(home, text, *flags, token=TOKEN.encode()):
    (home / "token").write_bytes(token)
    (home / "conf").write_text(text)
    result = run(SPOOLD, "--check", "--config", home / "conf", *flags)
    assert TOKEN.encode() not in result.stderr
    return result.returncode, result.stderr.decode()


@with_nats
@pytest.mark.parametrize("keys, reason", [
    (LOCAL, "either 'token_file' or 'credentials_file'"),
    (LOCAL + "token_file = token\ncredentials_file = token", "either 'token_file' or"),
    ("token_file = token", "needs a line 'url ="),
    (f"url = nats://{TOKEN}@127.0.0.1\ntoken_file = token", "no user, password or token"),
    (f"url = nats://127.0.0.1/?token={TOKEN}\ntoken_file = token", "expected nats://"),
    ("url = nats://127.0.0.1,nats://127.0.0.2\ntoken_file = token", "expected nats://"),
    ("url = nats://127.0.0.1 nats://broker.invalid\ntoken_file = token", "needs TLS"),
    (f"url ={' tls://a' * 17}\ntoken_file = token", "at most 16 addresses"),
    (LOCAL + f"token = {TOKEN}", "unknown key 'token'"),
    (LOCAL + f"token_file = {TOKEN}", "'token_file' names: No such file"),
    (LOCAL + "token_file = .", "Is a directory"),
    ("url = nats://broker.invalid\ntoken_file = token", "needs TLS"),
    (LOCAL + "token_file = token\nca_file = none", "'ca_file' names: No such file"),
    (LOCAL + "token_file = token\nkey_file = token", "go together")])
def test_refused(tmp_path, keys, reason):
    status, log = check(tmp_path, f"[cluster]\n{keys}\n")
    assert status == 2 and reason in log


@with_nats
@pytest.mark.parametrize("keys", [
    LOCAL + "credentials_file = token",
    "url = tls://broker.invalid\ntoken_file = token",
    "url = tls://a.invalid \t tls://b.invalid:4223 nats://localhost\ntoken_file = token",
    "url = nats://broker.invalid\ntoken_file = token\nca_file = token"])
def test_accepted(tmp_path, keys):
    assert check(tmp_path, f"[spoold]\nworkers = 0\n[cluster]\n{keys}\n") == (0, "")


@with_nats
@pytest.mark.parametrize("token, status", [
    (b"\xef\xbb\xbf word \r\n\r\n", 0), (b"", 2), (b"\n", 2), (b"two\nwords", 2), (b'a"b', 2),
    (b"a\0b", 2), ("word".encode("utf-16"), 2), (b"x" * 1023, 0), (b"x" * 1024, 2)])
def test_token_files(tmp_path, token, status):
    assert check(tmp_path, f"[cluster]\n{LOCAL}token_file = token\n", token=token)[0] == status


def test_no_workers_needs_a_cluster(tmp_path):
    status, log = check(tmp_path, "[spoold]\nworkers = 0\n")
    assert status == 2 and "needs a [cluster]" in log


@with_nats
@pytest.mark.parametrize("text, flags, reason", [
    ("", [], "with a [cluster] section"),
    (f"[spoold]\nworkers = 0\n[cluster]\n{LOCAL}token_file = token\n", [], "1 or more"),
    ("", ["--spool", "x"], "keeps no spool")])
def test_joining_refused(tmp_path, text, flags, reason):
    status, log = check(tmp_path, text, "--join", *flags)
    assert status == 2 and reason in log


@pytest.mark.skipif(BUILT_WITH_NATS, reason="spoold was built with libnats")
@pytest.mark.parametrize("text, flags", [(f"[cluster]\n{LOCAL}", []), ("", ["--join"])])
def test_a_build_without_libnats_says_so(tmp_path, text, flags):
    status, log = check(tmp_path, text, *flags)
    assert status == 2 and "built without libnats" in log
