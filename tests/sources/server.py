"""A server on loopback that stands in for every provider, and can fail as they do."""

import hashlib
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts, server = urlsplit(self.path), self.server
        server.requests.append((self.path, dict(self.headers)))
        server.on_request(parts.path)
        body = server.files.get(parts.path, 404)
        body = body(parse_qs(parts.query), self.headers) if callable(body) else body
        fault = server.faults[parts.path].pop(0) if server.faults[parts.path] else None
        body = fault if isinstance(fault, int | bytes) else body
        if isinstance(body, int):
            self.reply(body, {}, b"")
        elif isinstance(body, str):
            self.reply(302, {"Location": body}, b"")
        else:
            self.send_part(body, fault == "cut")

    def send_part(self, body, cut):
        tag, start = f'"{hashlib.md5(body).hexdigest()}"', 0
        headers = {"ETag": tag} if self.server.tags else {}
        if "Range" in self.headers and self.headers.get("If-Range", tag) == tag:
            start = int(self.headers["Range"][6:-1])
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        self.reply(206 if start else 200, headers, body[start:], cut)

    def reply(self, status, headers, body, cut=False):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(files):
    """A path gives bytes, a status, a redirect's target, or a function of query and headers.

    `faults[path]` are its next replies: a status, other bytes, or "cut".
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = files, defaultdict(list), []
        server.url, server.tags = f"http://127.0.0.1:{server.server_port}", True
        server.on_request = lambda _: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def settings_for(server, **options):
    """Every address of any host leads to this server, with the host as its first folder."""
    pinned = ("Cell_lines", "CCLE_RNAseq_rsem", "gencode.v23", "beataml_probit")
    return {
        "mirrors": {f"{scheme}://": f"{server.url}/" for scheme in ("https", "ftp")},
        "gdc_api": f"{server.url}/gdc",
        "wait": 0,
        # These stand in for files whose real digests isoprism knows.
        "checksums": {
            name: hashlib.md5(body).hexdigest()
            for path, body in server.files.items()
            if (name := path.rpartition("/")[2]).startswith(pinned)
        },
        **options,
    }
