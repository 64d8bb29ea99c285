"""An analysis's or a dataset's keys, checked against their schema and with their defaults."""

from collections.abc import Mapping
from typing import Any

Settings = Mapping[str, Any]
