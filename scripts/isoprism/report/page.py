"""What a report is made of. Each method's module fills a Page, and this writes it."""

import base64
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.figure
import pandas as pd

from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.report.drawing import save_svg
from isoprism.report.html import render

MOST_ROWS = 1000


@dataclass(frozen=True)
class Analysis:
    name: str
    settings: Settings
    simulated: bool
    result: Result


@dataclass
class Figure:
    """Saved as `figures/<name>.svg`. With a `folded` label it opens on a click."""

    name: str
    drawing: matplotlib.figure.Figure
    caption: str
    folded: str = ""


@dataclass
class Table:
    """The first rows of a table, sortable and searchable, with a link to its file."""

    rows: pd.DataFrame
    caption: str
    file: str = ""


@dataclass
class Section:
    title: str
    blocks: list[str | Figure | Table] = field(default_factory=list)


@dataclass
class Page:
    """The summary's first sentence is the finding, which the index repeats."""

    title: str
    summary: list[str]
    sections: list[Section]
    citations: list[str]
    caveat: str = ""


def write_page(
    page: Page, analysis: Analysis, templates: Path, target: Path, depth: int = 1
) -> None:
    """One file that needs no other, and each figure again under `figures/`.

    `depth` counts the folders between the page and the index.
    """
    figures = target.parent / "figures"
    figures.mkdir(exist_ok=True)
    sections = [
        {"title": section.title, "blocks": [_block(block, figures) for block in section.blocks]}
        for section in [*page.sections, *_closing_sections(analysis)]
    ]
    render(
        templates / "report.html.jinja",
        target,
        page=page,
        analysis=analysis,
        sections=sections,
        index="../" * depth + "index.html",
    )


def _closing_sections(analysis: Analysis) -> list[Section]:
    result = analysis.result
    settings = [
        (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for key, value in analysis.settings.items()
    ]
    if "unit" in result.facts:
        settings.append(("unit of the dataset", result.facts["unit"]))
    versions = pd.DataFrame(result.facts["versions"].items(), columns=["software", "version"])
    filters = [Table(pd.DataFrame(result.filters), "In the order of the steps.")]
    return [
        *([Section("What was kept and dropped", [*filters])] if result.filters else []),
        Section(
            "Parameters and versions",
            [
                Table(pd.DataFrame(settings, columns=["key", "value"]), "Defaults included."),
                Table(versions, "The software of the computing job."),
            ],
        ),
    ]


def _block(block: str | Figure | Table, figures: Path) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Figure):
        file = figures / f"{block.name}.svg"
        save_svg(block.drawing, file)
        data = base64.b64encode(file.read_bytes()).decode()
        return {"kind": "figure", "figure": block, "data": data}
    shown = block.rows.head(MOST_ROWS)
    # A column of nothing, such as symbols in a dataset without any, only takes room.
    shown = shown.loc[:, (shown.notna() & (shown != "")).any() | shown.empty]
    rows = [[_cell(value) for value in row] for row in shown.itertuples(index=False)]
    numeric = [dtype.kind in "iuf" for dtype in shown.dtypes]
    columns = list(zip(shown.columns, numeric, strict=True))
    return {"kind": "table", "table": block, "columns": columns, "rows": rows}


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
