"""What can be fuzzed: a folder under targets/, or somebody's plugin."""

from dataclasses import dataclass
from pathlib import Path

from . import CannotRun

HOME = Path(__file__).resolve().parent.parent
FOLDERS = HOME / "targets"


@dataclass(frozen=True)
class Target:
    name: str
    seed_folders: tuple[Path, ...]
    dictionary: Path
    plugin: Path | None = None

    def seeds(self) -> list[Path]:
        return [path for folder in self.seed_folders
                for path in sorted(folder.glob("*")) if path.is_file()]

    def arguments(self) -> list[str]:
        """How a command line names it."""
        return ["--plugin", str(self.plugin)] if self.plugin else [self.name]


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in FOLDERS.glob("*/seeds"))


def _bundled(name: str) -> Target:
    if name not in bundled_names():
        raise CannotRun(f"no target is named {name!r}; there are {', '.join(bundled_names())}")
    folder = FOLDERS / name
    return Target(name, (folder / "seeds", folder / "findings"), folder / "dictionary")


def _plugin(source: Path) -> Target:
    if not source.is_file():
        raise CannotRun(f"the plugin's source {str(source)!r} is not a file")
    if source.suffix != ".c":
        raise CannotRun(f"--plugin takes the plugin's source, FILE.c, and not {str(source)!r}")
    source = source.resolve()
    seeds = (HOME / "plugin" / "seeds", source.with_suffix(".seeds"))
    return Target(f"plugin-{source.stem}", seeds, source.with_suffix(".dict"), source)


def choose(names: list[str], plugins: list[Path]) -> list[Target]:
    """With neither names nor plugins, every bundled target."""
    chosen = [_bundled(name) for name in (names if names or plugins else bundled_names())]
    chosen = list(dict.fromkeys(chosen + [_plugin(source) for source in plugins]))
    if len({target.name for target in chosen}) < len(chosen):
        raise CannotRun("two plugins have one file name, and would share a corpus")
    return chosen
