"""The one way in which a file is fetched: whole and checked, or not at all."""

import fcntl
import hashlib
import json
import logging
import os
import re
import shutil
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from isoprism.formats.results import write_json
from isoprism.formats.text import open_text
from isoprism.model.errors import InputError
from isoprism.model.settings import Settings
from isoprism.sources.addresses import FOLDER, GDC, KEGG, is_url, split_options, without_secrets

PASSING_STATUSES = (408, 416, 429, 500, 502, 503, 504)
DIGESTS = ("md5", "sha256")
KEGG_PAUSE = 0.4  # KEGG allows three calls a second.
LONGEST_WAIT = 300
WEB_PAGE = re.compile(rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml.*?>\s*)?<(!doctype html|html|head)")
log = logging.getLogger(__name__)


class RefusedError(Exception):
    """A failure that another attempt would not mend."""


def download(address: str, target: str, settings: Settings) -> None:
    """The target appears only once it is whole, beside a record of its origin."""
    (url, options), partial = split_options(address), Path(f"{target}.partial")
    # The queries that isoprism writes itself hold no secret, and are needed to fetch by hand.
    shown = without_secrets(url, query="name" in options)
    place, headers = _place(url, "token" in options, settings)
    try:
        expected = _expected_digests(place, options, partial, settings)
        if "pages" in options and is_url(place):
            _fetch_pages(place, partial, settings)
            digests = _digests(partial)
        else:
            digests = _fetch(place, partial, headers, expected, settings)
    except RefusedError as error:
        mirror = f" (from {without_secrets(place)})" * (place != url)
        raise InputError(
            f"{shown}{mirror}: {error}. You can fetch it by hand, to {target}."
        ) from None
    origin = {"url": shown, "from": without_secrets(place), "bytes": partial.stat().st_size}
    fetched = datetime.now(UTC).isoformat(timespec="seconds")
    write_json(
        f"{target}.origin.json",
        {**origin, **digests, "verified": bool(expected), "fetched": fetched},
    )
    partial.replace(target)


def _place(url: str, controlled: bool, settings: Settings) -> tuple[str, dict[str, str]]:
    """Where the file is taken from, and with which headers. No mirror gets the token."""
    prefix = max(filter(url.startswith, settings["mirrors"]), key=len, default="")
    if url.startswith(f"{GDC}/") and (settings["gdc_api"] != GDC or not prefix):
        headers = {"X-Auth-Token": _token(settings)} if controlled else {}
        return settings["gdc_api"].rstrip("/") + url.removeprefix(GDC), headers
    return settings["mirrors"].get(prefix, "") + url.removeprefix(prefix), {}


def _token(settings: Settings) -> str:
    source, token = "GDC_TOKEN", os.environ.get("GDC_TOKEN", "")
    if "gdc_token_file" in settings:
        with open_text(source := str(Path(settings["gdc_token_file"]).expanduser())) as stream:
            token = stream.read()
    elif not token:
        raise InputError(
            "these reads need your GDC token. Set `downloads: {gdc_token_file: ...}`, or the "
            "variable GDC_TOKEN."
        )
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise InputError(f"{source}: a GDC token is one word, and this is not.")
    return token.strip()


def _expected_digests(
    place: str, options: Mapping[str, str], partial: Path, settings: Settings
) -> dict[str, str]:
    if own := settings["checksums"].get(partial.stem):
        return {"md5" if len(own) == 32 else "sha256": own.lower()}
    expected = {name: options[name].lower() for name in DIGESTS if name in options}
    for name in [name for name, digest in expected.items() if digest == "beside"]:
        # A copy on the user's own disk need not have its checksum file with it.
        if not is_url(place) and not Path(f"{place}.{name}").exists():
            del expected[name]
            continue
        try:
            text = _fetch_small(f"{place}.{name}", partial, settings).decode("latin-1")
        except RefusedError as error:
            raise RefusedError(f"its .{name} file: {error}") from None
        expected[name] = "".join(text.lower().split()[:1])
    return expected


def _fetch_small(place: str, near: Path, settings: Settings) -> bytes:
    small = near.with_suffix(".small")
    small.unlink(missing_ok=True)
    _fetch(place, small, {}, {}, settings)
    content = small.read_bytes()
    small.unlink()
    return content


def _fetch_pages(place: str, partial: Path, settings: Settings) -> None:
    """All hits of a GDC search, as one reply."""
    hits: list[Any] = []
    while True:
        reply = _fetch_small(f"{place}&from={len(hits)}", partial, settings)
        try:
            data = json.loads(reply)["data"]
            page, total = data["hits"], data["pagination"]["total"]
        except (ValueError, KeyError, TypeError):
            raise RefusedError("the reply is no list of files") from None
        if not page:
            raise RefusedError(f"the list ends after {len(hits):,} of {total:,} files")
        if len(hits := hits + page) >= total:
            write_json(partial, {"data": {"hits": hits}})
            return


def _fetch(
    place: str,
    partial: Path,
    headers: Mapping[str, str],
    expected: Mapping[str, str],
    settings: Settings,
) -> dict[str, str]:
    """Returns the file's digests. An attempt that gets further than any before is not counted."""
    failures, furthest, version = 0, 0, Path(f"{partial}.version")
    while True:
        try:
            if is_url(place):
                _transfer(place, partial, version, headers, bool(expected))
            else:
                shutil.copyfile(Path(place).expanduser(), partial)
            version.unlink(missing_ok=True)
            return _checked(partial, expected)
        except ValueError:
            raise RefusedError("the address is not valid") from None
        except (OSError, HTTPException) as error:
            size = partial.stat().st_size if version.exists() else 0
            failures, furthest = failures + (size <= furthest), max(size, furthest)
            status = getattr(error, "code", None)
            if not size or status == 416:
                partial.unlink(missing_ok=True)
                version.unlink(missing_ok=True)
            lasting = not is_url(place) or status not in (None, *PASSING_STATUSES)
            if lasting or failures >= settings["attempts"]:
                hint = ". The token may have expired, or lack access to this study" * bool(
                    headers and status in (401, 403)
                )
                raise RefusedError(f"{error}{hint}") from None
            log.info("%s; trying again", error)
            time.sleep(_wait(error, settings["wait"] * 2 ** max(failures - 1, 0)))


def _wait(error: Exception, usual: float) -> float:
    asked = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
    return min(max(usual, int(asked) if asked.isdecimal() else 0), LONGEST_WAIT)


def _transfer(
    url: str, partial: Path, version: Path, headers: Mapping[str, str], has_digest: bool
) -> None:
    """`version` exists where a cut transfer can go on: a change to the file would be noticed."""
    request = Request(url, headers={"User-Agent": "isoprism"})
    for name, value in headers.items():
        request.add_unredirected_header(name, value)
    start = partial.stat().st_size if version.exists() and partial.exists() else 0
    if start:
        request.add_header("Range", f"bytes={start}-")
        if version.read_text():
            request.add_header("If-Range", version.read_text())
    if url.startswith(KEGG):
        _take_turn()
    with urlopen(request, timeout=120) as reply:
        if reply.headers.get_content_type() == "text/html":
            raise RefusedError("the server sent a web page, not data")
        resumed = reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        tag = reply.headers.get("ETag") or reply.headers.get("Last-Modified", "")
        with partial.open("ab" if start and resumed else "wb") as file:
            version.unlink(missing_ok=True)
            if tag or has_digest:
                version.write_text(tag)
            end = file.tell() + int(reply.headers.get("Content-Length", 0))
            shutil.copyfileobj(reply, file, 1 << 20)
            if file.tell() < end:
                raise OSError("the transfer was cut short")


def _take_turn() -> None:
    """Keep the calls of all jobs apart."""
    with Path(f"{FOLDER}/kegg.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        time.sleep(KEGG_PAUSE)


def _checked(partial: Path, expected: Mapping[str, str]) -> dict[str, str]:
    with partial.open("rb") as file:
        start = file.read(1000)
    if WEB_PAGE.match(start):
        partial.unlink()
        raise RefusedError("this is a web page, not data")
    if not start.strip():
        raise OSError("the file is empty")
    digests = _digests(partial)
    for name, digest in expected.items():
        if digests[name] != digest:
            raise OSError(f"its {name} is {digests[name]}, and should be {digest}")
    return digests


def _digests(path: Path) -> dict[str, str]:
    hashes = {name: hashlib.new(name, usedforsecurity=False) for name in DIGESTS}
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            for own in hashes.values():
                own.update(block)
    return {name: own.hexdigest() for name, own in hashes.items()}
