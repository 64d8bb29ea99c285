"""Filling the page templates."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from isoprism.whole_files import write_text


def render(template: Path, target: Path, **content: Any) -> None:
    """Every value is escaped, so that a user's text stays text."""
    environment = Environment(
        loader=FileSystemLoader(template.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(target, environment.get_template(template.name).render(content))
