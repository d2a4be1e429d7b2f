"""Writes a campaign's report.html: one file, with no script and nothing to fetch."""

import html
import math
import time
from pathlib import Path

from . import figures
from .campaign import Subject
from .figures import Figures

MOST_SHOWN = 4096  # Bytes of an input.
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 480, 210, 52, 18, 12, 40

STYLE = """
:root { color-scheme: light dark; --libfuzzer: #2b7bd6; --afl: #d9730d; --coverage: #2a9d63; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-bottom: 1px solid #8886; }
h3 { overflow-wrap: anywhere; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .15em .8em; text-align: right; border-bottom: 1px solid #8883; }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
pre { background: #8882; padding: .7em; font-size: 12px; white-space: pre-wrap;
      overflow-wrap: anywhere; max-height: 40em; overflow-y: auto; }
figure { display: inline-block; margin: 0; width: 480px; max-width: 100%; }
svg text { font-size: 11px; fill: currentColor; }
svg line { stroke: #8884; }
svg path { fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; }
.libfuzzer { color: var(--libfuzzer); } .afl { color: var(--afl); }
.coverage { color: var(--coverage); } .failed { color: #d33; }
"""

Line = list[tuple[float, float]]


def _text(data: bytes | str) -> str:
    """Shows any bytes: what is not printable is escaped as in C, and then markup as in HTML."""
    text = data.decode(errors="backslashreplace") if isinstance(data, bytes) else data
    return html.escape("".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1]
                               for each in text))


def _ticks(most: float) -> list[float]:
    """From 0 to at least `most`, in a few round steps."""
    most = max(most, 1)
    power = 10 ** math.floor(math.log10(most / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= most)
    return [step * number for number in range(math.ceil(most / step) + 1)]


def _short(number: float) -> str:
    size, unit = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e4 else (1, "")
    return f"{number / size:g}{unit}"


def _plot(caption: str, lines: list[tuple[str, Line]], seconds: float) -> str:
    """Each line has the class that colours it."""
    size, unit = next(each for each in ((3600, "hours"), (60, "minutes"), (1, "seconds"))
                      if seconds >= 5 * each[0] or each[0] == 1)
    across = _ticks(seconds / size)
    up = _ticks(max((value for _, line in lines for _, value in line), default=0))

    def x(value: float) -> float:
        return LEFT + value / across[-1] * (WIDTH - LEFT - RIGHT)

    def y(value: float) -> float:
        return TOP + (1 - value / up[-1]) * (HEIGHT - TOP - BOTTOM)

    parts = [f'<line x1="{LEFT}" x2="{WIDTH - RIGHT}" y1="{y(tick):.1f}" y2="{y(tick):.1f}"/>'
             f'<text x="{LEFT - 6}" y="{y(tick) + 4:.1f}" text-anchor="end">{_short(tick)}</text>'
             for tick in up]
    parts += [f'<text x="{x(tick):.1f}" y="{y(0) + 16}" text-anchor="middle">{_short(tick)}</text>'
              for tick in across]
    parts.append(f'<text x="{x(across[-1] / 2)}" y="{HEIGHT - 6}" text-anchor="middle">'
                 f'{unit} of processor time</text>')
    for colour, line in lines:
        points = " ".join(f"{x(moment / size):.1f},{y(value):.1f}" for moment, value in line)
        parts.append(f'<path class="{colour}" d="M{points} h0"/>' if line else "")
    return (f'<figure><figcaption>{caption}</figcaption>'
            f'<svg role="img" viewBox="0 0 {WIDTH} {HEIGHT}">{"".join(parts)}</svg></figure>')


def _plots(totals: Figures) -> str:
    seconds = sum(totals.cpu_seconds.values())
    speeds = [(_text(engine), [(start, speed), (end, speed)])
              for engine, start, end, speed in totals.speeds]
    legend = " and ".join(f'<b class="{_text(name)}">{_text(name)}</b>'
                          for name in totals.executions)
    return (_plot("Coverage, in edges", [("coverage", totals.coverage)], seconds)
            + _plot(f"Speed, in executions a second{legend and ', of '}{legend}", speeds, seconds))


def _finding(folder: Path) -> str:
    data = (folder / "input").read_bytes()
    part = f", of which the first {MOST_SHOWN:,}" if len(data) > MOST_SHOWN else ""
    report = folder / "report.txt"
    return (f'<h3 class="failed">{_text(folder.name)}</h3>'
            f"<p>The input has {len(data):,} bytes{part}:</p>"
            f"<pre>\n{_text(data[:MOST_SHOWN])}</pre>"
            f"<pre>{_text(report.read_bytes() if report.exists() else b'')}</pre>")


def write(subjects: list[Subject], engines: list[str], path: Path) -> None:
    totals = {subject.target.name: subject.figures() for subject in subjects}
    found = {subject.target.name: subject.findings.folders() for subject in subjects}
    count = sum(map(len, found.values()))
    verdict = f"{count} finding{'s' * (count != 1)}"
    head, *rows = figures.rows(totals, engines)
    table = "".join(f"<th>{cell}</th>" for cell in [*head, "findings"])
    for number, (name, *cells) in enumerate(rows):
        table += (f'<tr><td><a href="#target-{number}">{_text(name)}</a></td>'
                  + "".join(f"<td>{cell}</td>" for cell in cells)
                  + f'<td class="{"failed" if found[name] else ""}">{len(found[name])}</td>')
    sections = [f'<h2 id="target-{number}">{_text(name)}</h2>{_plots(totals[name])}'
                + "".join(map(_finding, found[name])) for number, name in enumerate(totals)]
    draft = path.with_suffix(".draft")
    draft.write_text("\n".join([
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        '<meta http-equiv="Content-Security-Policy"'
        ''' content="default-src 'none'; style-src 'unsafe-inline'">''',
        '<meta name="viewport" content="width=device-width">',
        f"<title>spoold-fuzz: {verdict}</title><style>{STYLE}</style>",
        f'<h1>Fuzzing: <span class="{"failed" if count else "coverage"}">{verdict}</span></h1>',
        f"<p>The campaign ended on {time.strftime('%Y-%m-%d at %H:%M %Z')}. The figures and plots"
        " cover every campaign in this state.</p>",
        f"<table><tr>{table}</table>", *sections, "</html>\n"]), encoding="utf-8")
    draft.replace(path)
