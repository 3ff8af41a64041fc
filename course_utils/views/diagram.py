"""Renders directed graphs as SVG in one style: the course's own diagrams, and any LangGraph graph."""

import tomllib
from base64 import b64encode
from math import hypot
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CourseError
from .view import View, render_template, render_view

DEFINITIONS_PATH = Path(__file__).with_name("diagrams.toml")
NODE_SIZE = NODE_WIDTH, NODE_HEIGHT = 156, 50
COLUMN_SPACING, ROW_SPACING = 236, 112
MARGIN_X, MARGIN_Y = 16, 44  # the vertical margin leaves space for self-loops
TERMINAL_LABELS = {"__start__": "START", "__end__": "END"}
type Point = tuple[float, float]


class Node(NamedTuple):
    name: str
    color: str
    column: float
    row: float
    note: str = ""

    @property
    def center(self) -> Point:
        return (
            NODE_WIDTH / 2 + MARGIN_X + self.column * COLUMN_SPACING,
            NODE_HEIGHT / 2 + MARGIN_Y + self.row * ROW_SPACING,
        )


class Edge(NamedTuple):
    source: str
    target: str
    label: str = ""
    is_conditional: bool = False


def diagram(subject: Any) -> View:
    """Draw one of the course's diagrams, by name, or a compiled LangGraph graph, such as an agent of create_agent."""
    nodes, edges = _lay_out_graph(subject.get_graph()) if hasattr(subject, "get_graph") else _load_diagram(subject)
    text = "\n".join(f"{edge.source} -> {edge.target}" + f": {edge.label}" * bool(edge.label) for edge in edges)
    centers = {node.name: node.center for node in nodes}
    width = max(x for x, _ in centers.values()) + NODE_WIDTH / 2 + MARGIN_X
    height = max(y for _, y in centers.values()) + NODE_HEIGHT / 2 + MARGIN_Y
    paths = [(edge, *_route_edge(edge, edges, centers)) for edge in edges]
    svg = render_template("diagram.svg", nodes=nodes, paths=paths, size=(width, height), node_size=NODE_SIZE)
    # As an image, because Jupyter hides inline SVG in a notebook that you have not run yourself.
    return View(text, render_view("diagram.html", svg=b64encode(svg.encode()).decode(), text=text))


def _load_diagram(name: object) -> tuple[list[Node], list[Edge]]:
    definitions = tomllib.loads(DEFINITIONS_PATH.read_text(encoding="utf-8"))
    if not isinstance(name, str) or name not in definitions:
        raise CourseError(f"diagram() takes a graph after its .compile(), or one of: {', '.join(definitions)}.")
    return [Node(*row) for row in definitions[name]["nodes"]], [Edge(*row) for row in definitions[name]["edges"]]


def _lay_out_graph(graph: Any) -> tuple[list[Node], list[Edge]]:
    """A node's column is its breadth-first depth from START. END is in the last column."""
    labels = {name: TERMINAL_LABELS.get(name, name) for name in graph.nodes}
    edges = sorted(Edge(labels[edge.source], labels[edge.target], "", edge.conditional) for edge in graph.edges)
    columns, queue = {"START": 0}, ["START"]
    for name in queue:
        for target in (edge.target for edge in edges if edge.source == name and edge.target not in columns):
            columns[target] = columns[name] + 1
            queue.append(target)
    columns |= {name: 0 for name in graph.nodes if name not in TERMINAL_LABELS and name not in columns}  # unreachable
    if "END" in columns:
        last_column = max(column for name, column in columns.items() if name != "END")
        columns = {"END": max(columns.pop("END"), last_column), **columns}
    nodes: list[Node] = []
    for name, column in columns.items():
        color = {"START": "question", "END": "good", "model": "model"}.get(name, "tool")
        nodes.append(Node(name, color, column, sum(node.column == column for node in nodes)))
    return nodes, edges


def _route_edge(edge: Edge, edges: list[Edge], centers: dict[str, Point]) -> tuple[str, Point]:
    """An edge's SVG path and label position. The path curves to avoid a node or the reverse edge."""
    (x1, y1), (x2, y2) = centers[edge.source], centers[edge.target]
    if edge.source == edge.target:
        top = y1 - NODE_HEIGHT / 2
        return f"M {x1 - 20:.0f} {top:.0f} c -14 -42 54 -42 40 -2", (x1, top - 32)
    length = hypot(x2 - x1, y2 - y1)
    has_reverse_edge = any((other.target, other.source) == (edge.source, edge.target) for other in edges)
    crosses_node = (y1 == y2 and length > 1.9 * COLUMN_SPACING) or (x1 == x2 and length > 1.9 * ROW_SPACING)
    offset = 110 if crosses_node else 26 if has_reverse_edge else 0
    control_point = (x1 + x2) / 2 + offset * (y2 - y1) / length, (y1 + y2) / 2 - offset * (x2 - x1) / length
    start, end = _find_border_point((x1, y1), control_point), _find_border_point((x2, y2), control_point)
    label = (start[0] + 2 * control_point[0] + end[0]) / 4, (start[1] + 2 * control_point[1] + end[1]) / 4
    return "M {:.0f} {:.0f} Q {:.0f} {:.0f} {:.0f} {:.0f}".format(*start, *control_point, *end), label


def _find_border_point(center: Point, point: Point) -> Point:
    dx, dy = point[0] - center[0], point[1] - center[1]
    scale = max(abs(dx) / (NODE_WIDTH / 2 + 2), abs(dy) / (NODE_HEIGHT / 2 + 2))
    return center[0] + dx / scale, center[1] + dy / scale
