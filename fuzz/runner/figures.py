"""What all the campaigns in one state have done to each target, and the table that shows it."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import CannotRun


@dataclass
class Figures:
    executions: dict[str, int] = field(default_factory=dict)  # By engine, like cpu_seconds.
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    inputs: int = 0
    edges: int = 0
    features: int = 0
    last_new_path: float = 0

    def count(self, engine: str, executions: int, cpu_seconds: float) -> None:
        self.executions[engine] = self.executions.get(engine, 0) + executions
        self.cpu_seconds[engine] = self.cpu_seconds.get(engine, 0) + cpu_seconds

    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self), indent=2) + "\n")
        draft.replace(path)

    @staticmethod
    def load(path: Path) -> "Figures":
        try:
            return Figures(**json.loads(path.read_text())) if path.exists() else Figures()
        except (ValueError, TypeError) as error:
            raise CannotRun(f"{path} is damaged ({error}); remove it to count afresh") from error


def speed(executions: int, cpu_seconds: float) -> str:
    return f"{executions / cpu_seconds:,.0f}/s" if cpu_seconds else "-"


def age(moment: float) -> str:
    if not moment:
        return "never"
    seconds = max(time.time() - moment, 0)
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "s"))
    return f"{seconds // size:.0f}{unit} ago"


def align(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
                     for row in rows)


def table(targets: dict[str, Figures], engines: list[str]) -> str:
    rows = [["target", "executions", *(f"{engine} speed" for engine in engines), "corpus",
             "coverage", "last new path"]]
    for name, figures in targets.items():
        speeds = [speed(figures.executions.get(engine, 0), figures.cpu_seconds.get(engine, 0))
                  for engine in engines]
        rows.append([name, f"{sum(figures.executions.values()):,}", *speeds, f"{figures.inputs:,}",
                     f"{figures.edges:,} edges", age(figures.last_new_path)])
    total = sum(sum(figures.executions.values()) for figures in targets.values())
    return align(rows) + f"\n{total:,} executions in all; speeds are by processor time"
