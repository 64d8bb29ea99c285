"""Settings against the config schema, which holds every default."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from jsonschema import Draft202012Validator, ValidationError

from isoprism.installation import ROOT
from isoprism.model.errors import Problems, suggestion
from isoprism.model.numbers import COMMA_OF_EITHER_KIND, NUMBER

SCHEMAS = ROOT / "config" / "schemas"
KINDS = {
    "object": "a set of keys with values",
    "array": "a list, such as [a, b]",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}


@cache
def schema(name: str) -> dict[str, Any]:
    """`config/schemas/<name>.schema.yaml`, with each `$ref: <file>#/<key>` put in place."""
    return _resolved(yaml.load((SCHEMAS / f"{name}.schema.yaml").read_bytes(), yaml.CSafeLoader))


def _resolved(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    own = {key: _resolved(value) for key, value in node.items() if key != "$ref"}
    if "$ref" not in node:
        return own
    file, _, pointer = node["$ref"].partition("#/")
    target = schema(file.removesuffix(".schema.yaml"))
    for key in pointer.split("/"):
        target = target[key]
    return target | own


def checked(settings: Any, name: str, where: str) -> dict[str, Any]:
    """The settings with their defaults. Raises an InputError that lists every mistake."""
    problems = Problems()
    complete = sound_part(settings, name, where, problems)
    problems.raise_any()
    return complete


def sound_part(settings: Any, name: str, where: str, problems: Problems) -> dict[str, Any]:
    """The keys without a mistake, and defaults, so that checks of the files can go on."""
    complete = _completed(settings, schema(name))
    faulty = set()
    for error in Draft202012Validator(schema(name)).iter_errors(complete):
        faulty |= set(list(error.path)[:1])
        for message in _explained(error, where):
            problems.add(message)
    given = complete.items() if isinstance(complete, dict) else ()
    return _completed({key: value for key, value in given if key not in faulty}, schema(name))


def recased(settings: Mapping[Any, Any], known: Container[str]) -> dict[str, Any]:
    """Known keys in small letters. One that stands in two spellings keeps both, and is refused."""
    spelt = {str(key): str(key).strip().lower() for key in settings}
    times = Counter(spelt.values())
    names = {key: low if low in known and times[low] == 1 else key for key, low in spelt.items()}
    return {names[str(key)]: item for key, item in settings.items()}


def _completed(value: Any, rules: Mapping[str, Any]) -> Any:
    """Fill in defaults, and read values as their writer meant them."""
    kind, value = rules.get("type"), value.item() if isinstance(value, np.generic) else value
    if "shorthand" in rules and isinstance(value, str):
        value = {rules["shorthand"]: value}
    if isinstance(value, Mapping) and "properties" in rules:
        known = rules["properties"]
        given = recased(value, known)
        for key, rule in known.items():
            if "default" in rule and given.get(key) is None:
                given[key] = deepcopy(rule["default"])
        return {key: _completed(item, known.get(key, {})) for key, item in given.items()}
    if kind == "array" and isinstance(value, str | int | float | tuple | list):
        items = value if isinstance(value, list | tuple) else [value]
        return [_completed(item, rules["items"]) for item in items]
    if kind == "string" and (type(value) is int or isinstance(value, Path)):
        return str(value)
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str):
        return value
    value = value.strip().upper() if rules.get("upper") else value.strip()
    # YAML 1.1 takes 1e-3 for text.
    if kind in ("number", "integer") and re.fullmatch(NUMBER, value):
        # The comma in 1,000 may as well mark thousands.
        plain = not re.fullmatch(COMMA_OF_EITHER_KIND, value)
        return _completed(float(value.replace(",", ".")), rules) if plain else value
    return {choice.lower(): choice for choice in rules.get("enum", ())}.get(value.lower(), value)


def _explained(error: ValidationError, root: str) -> Iterator[str]:
    where = ".".join(map(str, [root, *error.path])).strip(".") or "the config"
    rules: Any = error.schema
    given: Any = error.instance
    limit: Any = error.validator_value
    match error.validator:
        case "additionalProperties":
            for key in sorted(given.keys() - rules["properties"].keys()):
                if given[key] is None and re.fullmatch(NUMBER, key):
                    yield f"{where}: within braces a comma ends a value. Use a decimal point."
                    continue
                yield f"{where}: unknown key {key!r}. {suggestion(key, rules['properties'])}"
        case "required":
            for key in (key for key in limit if key not in given):
                meaning = rules["properties"][key].get("description", "")
                yield f"{where}: `{key}` is missing. {meaning}".strip()
        case "enum":
            yield f"{where}: {given!r} is not a choice. {suggestion(given, limit)}"
        case "type":
            kinds = " or ".join(
                map(KINDS.__getitem__, [limit] if isinstance(limit, str) else limit)
            )
            found = "is empty" if given is None else f"is {given!r}"
            comma = re.fullmatch(COMMA_OF_EITHER_KIND, str(given)) is not None
            cause = " Its comma may mark thousands or decimals." * comma
            yield f"{where}: this {found}, and must be {kinds}.{cause}"
        case "pattern":
            yield f"{where}: {given!r} is not {rules['expected']}."
        case _:
            yield f"{where}: {error.message}."
