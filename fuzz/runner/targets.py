"""What can be fuzzed: a folder under targets/, or somebody's plugin."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import CannotRun

HOME = Path(__file__).resolve().parent.parent
FOLDERS = HOME / "targets"


@dataclass(frozen=True)
class Plugin:
    """How to build one. Every path in it is absolute, so that a replay works from anywhere."""
    sources: tuple[Path, ...]  # The first one names it.
    cflags: tuple[str, ...]
    libs: tuple[str, ...]

    def arguments(self) -> list[str]:
        words = ["--plugin", str(self.sources[0])]
        words += [word for source in self.sources[1:] for word in ("--source", str(source))]
        return words + [f"--{name}={shlex.join(flags)}"
                        for name, flags in (("cflags", self.cflags), ("libs", self.libs)) if flags]


@dataclass(frozen=True)
class Target:
    name: str
    seed_folders: tuple[Path, ...]
    dictionary: Path
    plugin: Plugin | None = None

    def seeds(self) -> list[Path]:
        return [path for folder in self.seed_folders
                for path in sorted(folder.rglob("*")) if path.is_file()]

    def arguments(self) -> list[str]:
        """How a command line names it."""
        return self.plugin.arguments() if self.plugin else [self.name]


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in FOLDERS.glob("*/seeds"))


def _bundled(name: str) -> Target:
    if name not in bundled_names():
        raise CannotRun(f"no target is named {name!r}; there are {', '.join(bundled_names())}")
    folder = FOLDERS / name
    return Target(name, (folder / "seeds", folder / "findings"), folder / "dictionary")


def _source(flag: str, source: Path) -> Path:
    if not source.is_file():
        raise CannotRun(f"the plugin's source {str(source)!r} is not a file")
    if source.suffix != ".c":
        raise CannotRun(f"{flag} takes the plugin's source, FILE.c, and not {str(source)!r}")
    return source.resolve()


def _anchored(flags: list[str]) -> tuple[str, ...]:
    """A compiler's flags, with each path that exists made absolute."""
    def anchor(before: str, word: str) -> str:
        flag, path = re.findall(r"(?s)^(-[IL]|-isystem|-iquote|-include|-Wl,-rpath[,=]|)(.*)",
                                word)[0]
        is_path = path and before not in ("-D", "-U", "-l") and Path(path).exists()
        return f"{flag}{Path(path).absolute()}" if is_path else word
    return tuple(map(anchor, ["", *flags], flags))


def plugin(source: Path, others: list[Path], cflags: list[str], libs: list[str]) -> Target:
    source = _source("--plugin", source)
    sources = dict.fromkeys([source, *(_source("--source", other) for other in others)])
    seeds = (HOME / "plugin" / "seeds", source.with_suffix(".seeds"))
    return Target(f"plugin-{source.stem}", seeds, source.with_suffix(".dict"),
                  Plugin(tuple(sources), _anchored(cflags), _anchored(libs)))


def choose(names: list[str], plugins: list[Target]) -> list[Target]:
    """With neither names nor plugins, every bundled target."""
    chosen = [_bundled(name) for name in (names if names or plugins else bundled_names())]
    chosen = list(dict.fromkeys(chosen + plugins))
    if len({target.name for target in chosen}) < len(chosen):
        raise CannotRun("two plugins have one file name, and would share a corpus")
    return chosen
