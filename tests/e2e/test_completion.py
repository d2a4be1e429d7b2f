"""Bash completion offers what the programs take."""
import pytest
from harness import BUILD, SOURCE, plugin_folder
from installation import environment_for, must_run

SCRIPT = r"""
source /usr/share/bash-completion/bash_completion
source "$1"
COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"$2"
[[ $2 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_spoold "${COMP_WORDS[0]}"
printf '%s\n' "${COMPREPLY[@]}"
"""


def offers(line, cwd=None):
    text = must_run("bash", "-c", SCRIPT, "-", SOURCE / "conf/completion.bash", line, cwd=cwd,
                    env=environment_for(BUILD))
    return sorted(filter(None, text.splitlines()))


@pytest.mark.parametrize("line, expected", [
    ("spoolctl so", ["solve", "solvers"]),
    ("spoold --c", ["--check", "--config"]),
    ("spoolctl solve --o", ["--option", "--output"]),
    ("spoolctl solve --solver b", ["blocks"]),
    ("spoolctl generate --seed 3 b", ["blocks"]),
    ("spoolctl solvers g", ["game"]),
    (f"spoolctl solve --plugins {plugin_folder('puppet')} --solver p", ["puppet"]),
    ("spoolctl solve --solver strategy -o ro", ["rounds="]),
    ("spoolctl solve -o max", ["max_input=", "max_output="]),
])
def test_words(line, expected):
    assert offers(line) == expected


def test_files_and_folders(tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "job.txt").touch()
    assert offers("spoolctl solve jo", tmp_path) == ["job.txt", "jobs"]
    assert offers("spoolctl check job.txt jo", tmp_path) == ["job.txt", "jobs"]
    assert offers("spoold --spool jo", tmp_path) == ["jobs"]
    assert offers("spoolctl submit --output jo", tmp_path) == ["jobs"]


def test_queues_come_from_the_spool_and_stay_text(spool):
    spool.configure("[queue big]\nsolver = game\n")
    assert spool.once() == 0
    (spool.root / "done/b$(echo x)").mkdir()
    assert offers(f"spoolctl submit --spool {spool.root} --queue b") == ["b$(echo x)", "big",
                                                                         "blocks"]
