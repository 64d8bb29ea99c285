"""A download's address. What follows its # never reaches the server, and says how to treat it.

The options are `md5` or `sha256` (a digest, or `beside` for a file of that ending), `name`, and
the flags `once` (deleted when counted), `pages` (a GDC search) and `token` (controlled by the GDC).
"""

import hashlib
import re
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

FOLDER = "results/downloads"
FOLDER_OF_READS = f"{FOLDER}/reads"
GDC = "https://api.gdc.cancer.gov"
KEGG = "https://rest.kegg.jp"


def is_url(path: str) -> bool:
    return re.match(r"(?i)(https?|ftp)://", path) is not None


def with_options(url: str, **options: str | bool) -> str:
    given = {key: "yes" if value is True else value for key, value in options.items() if value}
    return f"{url}#{urlencode(given)}" if given else url


def split_options(address: str) -> tuple[str, dict[str, str]]:
    url, _, fragment = address.partition("#")
    return url, dict(parse_qsl(fragment))


def local_path(address: str) -> str:
    """It keeps the file's name, which tells the format, and differs for every address."""
    url, options = split_options(address)
    name = options.get("name") or PurePosixPath(unquote(urlsplit(url).path)).name
    name = re.sub(r"[^\w.-]", "_", name).lstrip(".") or "file"
    folder = FOLDER_OF_READS if "once" in options else FOLDER
    return f"{folder}/{hashlib.sha256(address.encode()).hexdigest()[:12]}/{name}"


def without_secrets(url: str, query: bool = False) -> str:
    """A query or a user name may hold a secret, which a message or a record must not."""
    parts = urlsplit(url)
    if not is_url(url):
        return url
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return shown + f"?{parts.query}" * (query and bool(parts.query))
