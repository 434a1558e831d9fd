"""Draws results as SVG: a panel a row, with a bar for Lull and one for each peer's best variant."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from results import Result, figure_text

COLUMNS, PANEL_WIDTH, MARGIN, TOP = 3, 310, 16, 58
TITLE_HEIGHT, BAR_STEP, LABEL_WIDTH, BAR_WIDTH = 40, 17, 112, 135
LULL, PEER, INK, FAINT = "#0b6bcb", "#aab3bd", "#1c2430", "#5c6773"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bars(result: Result) -> list[tuple[str, float]]:
    """Cheapest first. Lull's bar is its C API, whichever of its forms did best."""
    best: dict[str, tuple[str, float]] = {}
    for label, figure in sorted(result.figures.items(), key=lambda entry: entry[1]):
        if not label.startswith("lull-"):
            best.setdefault(label.split("-")[0], (label, figure))
    return list(best.values())


def panel(result: Result, x: int, y: int) -> list[str]:
    row = result.row
    parts = [
        text(x, y + 12, f"{row.name} ({row.unit})", 'font-size="13" font-weight="bold"'),
        text(x, y + 28, row.about, f'fill="{FAINT}"'),
    ]
    shown = bars(result)
    longest = max((figure for _, figure in shown), default=0) or 1
    left = x + LABEL_WIDTH
    for index, (label, figure) in enumerate(shown):
        top = y + TITLE_HEIGHT + index * BAR_STEP
        width = max(1.0, BAR_WIDTH * figure / longest)
        colour, style = (
            (LULL, f'fill="{LULL}" font-weight="bold"') if label == "lull" else (PEER, "")
        )
        parts += [
            text(left - 6, top + 10, label, f'text-anchor="end" {style}'),
            f'<rect x="{left}" y="{top}" width="{width:.1f}" height="12" fill="{colour}"/>',
            text(left + width + 5, top + 10, figure_text(figure), style),
        ]
    return parts


def draw(results: Sequence[Result], machine: str) -> str:
    title = "Cost per operation: shorter is better"
    parts = [
        text(MARGIN, 24, title, 'font-size="16" font-weight="bold"'),
        text(MARGIN, 42, f"Each panel has its own scale. {machine}.", f'fill="{FAINT}"'),
    ]
    y = TOP
    for first in range(0, len(results), COLUMNS):
        line = results[first : first + COLUMNS]
        for column, result in enumerate(line):
            parts += panel(result, MARGIN + column * PANEL_WIDTH, y)
        y += TITLE_HEIGHT + BAR_STEP * max(len(bars(result)) for result in line) + MARGIN
    width = 2 * MARGIN + COLUMNS * PANEL_WIDTH
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" '
        f'viewBox="0 0 {width} {y}" font-family="sans-serif" font-size="11" fill="{INK}">',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{y}" fill="white"/>',
    ]
    return "\n".join([*opening, *parts, "</svg>\n"])
