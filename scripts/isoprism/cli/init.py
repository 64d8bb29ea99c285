"""A new project: a config and a sample sheet with comments, for the chosen methods."""

from collections.abc import Collection
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from isoprism.installation import ROOT
from isoprism.model.errors import InputError

METHODS = ("n1pas", "mixed_model", "splicenet", "max", "qbglm", "drug_response")
FILES = ("config.yaml", "samples.tsv")


def write_project(folder: str, methods: Collection[str], reads: bool) -> str:
    """Returns what to do next."""
    chosen = set(METHODS if "all" in methods else methods)
    paths = [Path(folder, name) for name in FILES]
    if taken := [str(path) for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already. Move it, or choose another --directory.")
    templates = Environment(
        loader=FileSystemLoader(ROOT / "resources" / "init"), trim_blocks=True, lstrip_blocks=True
    )
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path in paths:
            template = templates.get_template(f"{path.name}.jinja")
            path.write_text(template.render(methods=chosen, reads=reads or "max" in chosen))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None
    return f"Wrote {paths[0]} and {paths[1]}. Put in your files and samples, then: isoprism check"
