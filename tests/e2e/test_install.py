"""Any prefix gets a whole installation, whose units are valid and locked down."""
import re
import shlex
import shutil

import pytest
from harness import BLOCKS_JOB, BLOCKS_RESULT, SOURCE, SPOOLD
from installation import environment_for, install, must_run

UNITS = "lib/systemd/system"
# What systemd-analyze holds against any unit that can reach a network.
NETWORK = {"PrivateNetwork", "IPAddressDeny", "RestrictAddressFamilies_AF_INET_INET6"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A relative one, with characters that each kind of file spells in its own way."""
    home = tmp_path_factory.mktemp("install")
    install("my 100%local", cwd=home)
    return home / "my 100%local"


@pytest.fixture
def networked(prefix, tmp_path):
    """The spool's unit with the network's drop-in."""
    (tmp_path / "spoold.service.d").mkdir()
    shutil.copy(prefix / "share/spoold/network.conf", tmp_path / "spoold.service.d")
    return shutil.copy(prefix / UNITS / "spoold.service", tmp_path)


def weaknesses(unit):
    report = must_run("systemd-analyze", "security", "--offline=true", "--json=short", unit)
    return set(re.findall(r'"set":false,"name":"[^"]*","json_field":"(\w+)"', report))


def test_nothing_lands_outside_the_prefix(tmp_path):
    install("/usr", DESTDIR=str(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["usr"]
    unit = tmp_path / "usr" / UNITS / "spoold.service"
    assert unit.read_text() == (SOURCE / "systemd/spoold.service").read_text()
    for page in ("man8/spoold.8", "man1/spoolctl.1", "man5/spoold.conf.5", "man3/spoold-plugin.3"):
        assert (tmp_path / "usr/share/man" / page).is_file()


def test_the_changelog_lies_beside_the_pages_that_it_links_to(prefix):
    folder = prefix / "share/doc/spoold"
    pages = re.findall(r"\]\(([^)#]+\.md)", (folder / "CHANGELOG.md").read_text())
    assert pages and all((folder / page).is_file() for page in pages)


def test_the_programs_find_their_plugins(prefix):
    assert must_run(prefix / "bin/spoolctl", "solve", stdin=BLOCKS_JOB).encode() == BLOCKS_RESULT


def test_pkg_config_knows_the_prefix_and_the_version(prefix):
    def ask(question):
        return shlex.split(must_run("pkg-config", question, "spoold", env=environment_for(prefix)))

    assert ask("--cflags") == [f"-I{prefix}/include"]
    assert ask("--variable=plugindir") == [f"{prefix}/lib/spoold/plugins"]
    assert ask("--modversion") == must_run(SPOOLD, "--version").split()[1:]


def test_the_debian_package_has_the_programs_version():
    version = must_run(SPOOLD, "--version").split()[1]
    assert (SOURCE / "debian/changelog").read_text().startswith(f"spoold ({version})")


def test_the_units_are_valid_and_run_the_prefixs_daemon(prefix, networked):
    for unit in (prefix / UNITS / "spoold.service", prefix / UNITS / "spoold-join.service"):
        assert "/usr/" not in unit.read_text()
        must_run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", unit)
    must_run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", networked)


def test_tmpfiles_provides_the_settings_and_never_replaces_them(prefix, tmp_path):
    shutil.copytree(prefix / "share/spoold", f"{tmp_path}{prefix}/share/spoold")
    create = ["systemd-tmpfiles", "--create", "--prefix=/etc", f"--root={tmp_path}",
              prefix / "lib/tmpfiles.d/spoold.conf"]
    settings = tmp_path / "etc/spoold/spoold.conf"
    must_run(*create)
    assert settings.read_text() == (SOURCE / "conf/spoold.conf").read_text()
    settings.write_text("mine")
    must_run(*create)
    assert settings.read_text() == "mine"


def test_the_services_exposure_is_at_most_a_half(prefix):
    must_run("systemd-analyze", "security", "--offline=true", "--threshold=5",
             prefix / UNITS / "spoold.service")


def test_the_cluster_opens_the_network_and_nothing_else(prefix, networked):
    alone = weaknesses(prefix / UNITS / "spoold.service")
    assert weaknesses(networked) - alone == NETWORK
    assert weaknesses(prefix / UNITS / "spoold-join.service") - alone == NETWORK
