"""The manual pages and the commented settings are in step with the programs' own tables."""
import os
import re
from collections import namedtuple

import pytest
from harness import BUILD, SOURCE, SPOOLCTL, SPOOLD, run

PAGES = SOURCE / "docs/man"
SETTINGS = SOURCE / "conf/spoold.conf"

Row = namedtuple("Row", "range fixed value")


def table(file=os.devnull):
    listing = run(BUILD / "tests/manual/list_settings", file)
    assert listing.returncode == 0, listing.stderr
    lines = (line.split("\t") for line in listing.stdout.decode().splitlines())
    return {(section, key): Row(span, fixed == "1", value)
            for section, key, span, fixed, value in lines}


def entries(text, heading, entry):
    """Maps (section, key) to what a text says of it. Those of queues and programs are left out."""
    parts = re.split(heading, text, flags=re.M)
    return {(section, key): said for section, body in zip(parts[1::2], parts[2::2])
            for key, said in re.findall(entry, body, re.M) if " " not in section}


def assert_defaults(stated, tmp_path):
    """The stated values, read by the real parser, change nothing."""
    rows = table()
    file = tmp_path / "stated.conf"
    file.write_text("".join(f"[{section}]\n{key} = {stated[section, key]}\n"
                            for (section, key), row in rows.items() if row.fixed))
    assert table(file) == rows


def test_the_settings_page_has_every_key_with_its_range_and_default(tmp_path):
    page = (PAGES / "spoold.conf.5").read_text().replace("\\-", "-")
    said = entries(page, r"^\.Ss \[(.*)\]", r"^\.It Ic (\w+) No = .*\n((?:(?!\.It |\.El).*\n)*)")
    assert said.keys() == table().keys()
    for name, row in table().items():
        assert row.range in said[name], name
    defaults = {name: re.search(r"^Default:\n\.Li (.*)", text, re.M) for name, text in said.items()}
    assert_defaults({name: found[1] for name, found in defaults.items() if found}, tmp_path)


def test_the_commented_settings_have_every_key_with_its_default(tmp_path):
    said = entries(SETTINGS.read_text(), r"^#?\[(.*)\]", r"^#(\w+) = (.*)")
    assert said.keys() == table().keys()
    assert_defaults(said, tmp_path)
    assert table(SETTINGS) == table()


def test_the_example_queue_of_the_commented_settings_works(tmp_path):
    text = SETTINGS.read_text()
    file = tmp_path / "example.conf"
    file.write_text(re.sub(r"(?m)^#(?=\S)", "", text[text.index("#[queue "):]))
    assert run(SPOOLD, "--check", "--config", file).returncode == 0


def flags_in_help(*command):
    return set(re.findall(r"^  (?:-., )?--([\w-]+)", run(*command, "--help").stdout.decode(), re.M))


def flags_in_page(name):
    items = "\n".join(re.findall(r"^\.It Fl .*", (PAGES / name).read_text(), re.M))
    return set(re.findall(r" -([\w-]+)", items.replace("\\-", "-")))


def test_the_daemons_page_has_its_flags():
    assert flags_in_page("spoold.8") == flags_in_help(SPOOLD)


def test_the_clients_page_has_its_commands_and_flags():
    commands = re.findall(r"^  ([a-z]+)  ", run(SPOOLCTL, "--help").stdout.decode(), re.M)
    page = (PAGES / "spoolctl.1").read_text()
    assert sorted(re.findall(r"^\.It Cm (\w+)", page, re.M)) == sorted(commands)
    assert flags_in_page("spoolctl.1") == {flag for command in commands
                                           for flag in flags_in_help(SPOOLCTL, command)}


def test_the_fuzzers_page_has_the_flags_that_work_when_installed():
    assert flags_in_page("spoold-fuzz.1") == (flags_in_help(SOURCE / "fuzz/campaign")
                                              - {"build", "install"})


@pytest.mark.parametrize("page", sorted(os.listdir(PAGES)))
def test_mandoc_has_no_complaint(page):
    result = run("mandoc", "-Tlint", page, cwd=PAGES)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
