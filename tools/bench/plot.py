"""A log-log scatter plot of our spill traffic against IGC's, as SVG."""

import math
from dataclasses import dataclass

SIDE = 440
MARGIN = 60
DECADES = 5
COLOURS = {"spills": "#1f6fb2", "calls": "#c9660a", "fits": "#2a8a4a"}


@dataclass
class Point:
    name: str
    group: str
    theirs: float
    ours: float


def x_of(rows: float) -> float:
    return MARGIN + SIDE * math.log10(rows + 1) / DECADES


def y_of(rows: float) -> float:
    return 20 + SIDE - SIDE * math.log10(rows + 1) / DECADES


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}"/>'


def text(x: float, y: float, words: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{words}</text>'


def scatter(points: list[Point]) -> str:
    top = 10**DECADES
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for rows in [0] + [10**power for power in range(1, DECADES + 1)]:
        parts += [line(x_of(rows), y_of(0), x_of(rows), y_of(top), "#ddd"), text(x_of(rows), y_of(0) + 18, f"{rows:,}")]
        parts += [line(x_of(0), y_of(rows), x_of(top), y_of(rows), "#ddd"), text(x_of(0) - 6, y_of(rows) + 4, f"{rows:,}", 'text-anchor="end"')]
    parts += [line(x_of(0), y_of(0), x_of(top), y_of(top), "#888"), text(x_of(top) - 50, y_of(top) + 20, "equal")]
    parts += [text(MARGIN + SIDE / 2, y_of(0) + 40, "IGC's weighted rows"), text(MARGIN + 8, 36, "Spillway's weighted rows", "")]
    for index, (group, colour) in enumerate(COLOURS.items()):
        parts.append(text(MARGIN + 8, 58 + 16 * index, f"&#9679; {group}", f'fill="{colour}"'))
    for point in points:
        place = f'cx="{x_of(point.theirs):.1f}" cy="{y_of(point.ours):.1f}"'
        parts.append(f'<circle {place} r="3.5" fill="{COLOURS[point.group]}" opacity="0.7"><title>{point.name}</title></circle>')
    size = f'width="{SIDE + MARGIN + 40}" height="{SIDE + 72}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n"
