"""Certificates, and a NATS operator with one user, made afresh with the openssl command."""
import base64
import binascii
import json
import subprocess

PREFIXES = {"operator": 14 << 3, "account": 0, "user": 20 << 3, "seed": 18 << 3}


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True).stdout


def certify(home, name, subject):
    """Returns the paths of a self-signed certificate and of its key."""
    certificate, key = str(home / f"{name}.pem"), str(home / f"{name}.key")
    openssl("req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}",
            "-addext", f"subjectAltName={subject}", "-keyout", key, "-out", certificate)
    return certificate, key


def nkey(data):
    return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode() \
        .rstrip("=")


def unpadded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Identity:
    def __init__(self, path, kind):
        self.path, self.kind = path, kind
        openssl("genpkey", "-algorithm", "ed25519", "-out", path)
        prefix = PREFIXES[kind]
        self.public = nkey(bytes([prefix]) + self.raw("-pubout"))
        self.seed = nkey(bytes([PREFIXES["seed"] | prefix >> 5, prefix << 3 & 255]) + self.raw())

    def raw(self, *flags):
        return openssl("pkey", "-in", self.path, "-outform", "DER", *flags)[-32:]

    def vouch_for(self, other, **claims):
        """Returns a JWT."""
        parts = [{"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iss": self.public, "sub": other.public,
                  "nats": {"type": other.kind, "version": 2, **claims}}]
        text = ".".join(unpadded(json.dumps(part).encode()) for part in parts)
        message = self.path.with_suffix(".message")
        message.write_text(text)
        signature = openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.path, "-in", message)
        return f"{text}.{unpadded(signature)}"


def make_operator(home, **account_limits):
    """Returns the broker's options, and the path of credentials that allow the least needed."""
    operator, system, account, user = (
        Identity(home / f"identity{number}", kind)
        for number, kind in enumerate(["operator", "account", "account", "user"]))
    unlimited = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = {**unlimited, **account_limits}
    for key in "conn", "mem_storage", "disk_storage", "streams", "consumer":
        limits.setdefault(key, -1)
    subjects = {"allow": ["spoold1.>", "$JS.API.>", "$JS.ACK.>"]}
    jwt = account.vouch_for(user, **unlimited, pub=subjects, sub=subjects)
    (home / "user.creds").write_text("".join(
        f"-----BEGIN {title}-----\n{text}\n------END {title}------\n" for title, text in
        [("NATS USER JWT", jwt), ("USER NKEY SEED", user.seed)]))
    options = {"authorization": None, "operator": operator.vouch_for(operator),
               "system_account": system.public, "resolver": "MEMORY",
               "resolver_preload": {system.public: operator.vouch_for(system),
                                    account.public: operator.vouch_for(account, limits=limits)}}
    return options, home / "user.creds"
