"""The wording that all reports share."""

from isoprism.model.results import Result
from isoprism.model.settings import Settings


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 gene" and "1,200 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def error_rate(settings: Settings) -> str:
    return f"a false discovery rate of {percent(settings['fdr'])}"


def comparison(result: Result) -> str:
    sizes = result.facts["groups"]
    if result.facts["slope_of"]:
        return f"along {result.facts['slope_of']} in {counted(sum(sizes.values()), 'sample')}"
    control, *others = (f"{name} ({counted(size, 'sample')})" for name, size in sizes.items())
    return f"between {', '.join(others)} and {control}"


def adjustments(settings: Settings) -> list[str]:
    """A sentence, if there is anything to say."""
    columns = [*settings["covariates"], *filter(None, [settings.get("paired_by")])]
    return [f"The tests allow for {', '.join(columns)}."] if columns else []
