"""What all the campaigns in one state have done to each target, and the table that shows it."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import CannotRun

MOST_POINTS = 1000  # Of a plot. Then every other one goes.
POINTS_OF_A_TURN = 20


@dataclass
class Figures:
    executions: dict[str, int] = field(default_factory=dict)  # By engine, like cpu_seconds.
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    inputs: int = 0
    edges: int = 0
    features: int = 0
    last_new_path: float = 0
    # For the plots, where time is the processor time of all turns so far.
    coverage: list[tuple[float, float]] = field(default_factory=list)  # Time and edges.
    speeds: list[tuple[str, float, float, float]] = field(default_factory=list)  # From, to, speed.

    def _now(self) -> float:
        return round(sum(self.cpu_seconds.values()), 2)

    def count(self, engine: str, executions: int, cpu_seconds: float,
              growth: list[tuple[int, int]]) -> None:
        """Adds a turn. `growth` says after how many of its executions it had how many edges."""
        start = self._now()
        self.executions[engine] = self.executions.get(engine, 0) + executions
        self.cpu_seconds[engine] = self.cpu_seconds.get(engine, 0) + cpu_seconds
        if not (executions and cpu_seconds):
            return
        self.speeds.append((engine, start, self._now(), round(executions / cpu_seconds)))
        gains = [point for point in growth if point[1] > self.edges]
        self.coverage += [(round(start + cpu_seconds * min(done / executions, 1), 2), edges)
                          for done, edges in gains[::len(gains) // POINTS_OF_A_TURN + 1]]
        if len(self.speeds) > MOST_POINTS:  # In pairs, or one of two alternating engines would go.
            self.speeds = [turn for number, turn in enumerate(self.speeds) if number % 4 < 2]

    def note_coverage(self) -> None:
        self.coverage.append((self._now(), self.edges))
        if len(self.coverage) > MOST_POINTS:
            del self.coverage[1:-1:2]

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


def rows(targets: dict[str, Figures], engines: list[str]) -> list[list[str]]:
    """The heading, and a row for each target."""
    lines = [["target", "executions", *(f"{engine} speed" for engine in engines), "corpus",
              "coverage", "last new path"]]
    for name, figures in targets.items():
        speeds = [speed(figures.executions.get(engine, 0), figures.cpu_seconds.get(engine, 0))
                  for engine in engines]
        lines.append([name, f"{sum(figures.executions.values()):,}", *speeds, f"{figures.inputs:,}",
                      f"{figures.edges:,} edges", age(figures.last_new_path)])
    return lines


def table(targets: dict[str, Figures], engines: list[str]) -> str:
    total = sum(sum(figures.executions.values()) for figures in targets.values())
    return (f"{align(rows(targets, engines))}\n"
            f"{total:,} executions in all; speeds are by processor time")
