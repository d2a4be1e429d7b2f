"""A plugin built against the first released header still gets all that it was promised."""
import pytest
from harness import plugin_folder, spoolctl

PLUGINS = ["--plugins", plugin_folder("veteran")]


def test_its_descriptor_is_read():
    listing = spoolctl("solvers", *PLUGINS, "veteran").stdout.decode()
    for text in ("veteran 1.0: Knows only the first header", "count = 7  (-5 to 9)", "A number",
                 "loud = no  (yes|no)", "colour = green  (red|green|blue)", "label = none  (text)"):
        assert text in listing


def test_its_probe_options_and_output_work():
    job = b"@" + b"x" * 10000
    options = ["count=-5", "loud=yes", "colour=blue", "label=old", "memory=64M"]
    result = spoolctl("solve", *PLUGINS, *(f"--option={each}" for each in options), stdin=job)
    assert result.stdout == b"-5:-5 1:yes 2:blue 0:old 67108864 --" + job


@pytest.mark.parametrize("job, error", [(b"@\nab!", b":2:3: error: found a bang"),
                                        (b"@?", b">: error: found a question"),
                                        (b"@$", b"out of memory")])
def test_its_failures_are_understood(job, error):
    result = spoolctl("solve", *PLUGINS, stdin=job)
    assert result.returncode == 1 and error in result.stderr
