"""The download, against a server that fails in every usual way."""

import hashlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from isoprism.model.errors import InputError
from isoprism.sources import download as module
from isoprism.sources.addresses import GDC, local_path
from isoprism.workflow.schema import checked
from tests.sources.providers import TOKEN
from tests.sources.server import serving, settings_for

BODY = bytes(range(256)) * 400
MD5 = hashlib.md5(BODY).hexdigest()
URL, PATH = "https://provider.example/f.bin", "/provider.example/f.bin"


@pytest.fixture
def server():
    with serving({PATH: BODY}) as served:
        yield served


@pytest.fixture
def fetch(server, tmp_path):
    def run(address=URL, **options):
        settings = checked({"downloads": settings_for(server, **options)}, "config", "")
        module.download(address, str(tmp_path / "f.bin"), settings["downloads"])
        return (tmp_path / "f.bin").read_bytes()

    return run


@pytest.mark.parametrize(
    "faults",
    [[], [503, 429], ["cut"] * 7, [b""], [b"other bytes"], ["cut", 503, "cut", 416]],
    ids=str,
)
def test_passing_faults_end_in_the_whole_file_and_its_record(faults, server, fetch, tmp_path):
    server.faults[PATH] = list(faults)
    assert fetch(f"{URL}?key=secret#md5={MD5}") == BODY
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.bin", "f.bin.origin.json"]
    origin = json.loads((tmp_path / "f.bin.origin.json").read_text())
    assert (origin["url"], origin["md5"], origin["verified"]) == (URL, MD5, True)
    assert "secret" not in str(origin) and len(server.requests) == len(faults) + 1


def test_a_later_run_goes_on_where_one_was_cut_unless_the_file_changed(server, fetch, tmp_path):
    for body in (BODY, BODY[::-1]):
        server.files[PATH], server.faults[PATH] = BODY, ["cut", 503]
        with pytest.raises(InputError, match="503"):
            fetch(attempts=1)
        server.files[PATH] = body
        assert fetch() == body and server.requests[-1][1]["Range"] == f"bytes={len(BODY) // 2}-"


def test_a_file_whose_change_would_go_unseen_starts_again(server, fetch):
    server.tags, server.faults[PATH] = False, ["cut"]
    assert fetch() == BODY and "Range" not in server.requests[-1][1]


@pytest.mark.parametrize(
    ("body", "message", "tries"),
    [
        (404, "404", 1),
        (503, "503", 5),
        (b"", "empty", 5),
        (b"\n <!DOCTYPE HTML><html>Are you human?", "a web page", 1),
        (b"other", f"should be {MD5}", 5),
    ],
)
def test_a_lasting_fault_leaves_nothing_and_says_where_to_put_the_file(
    body, message, tries, server, fetch, tmp_path
):
    server.files[PATH] = body
    with pytest.raises(InputError, match=f"{URL}.*{message}.*by hand, to .*f.bin") as raised:
        fetch(f"{URL}?key=secret#md5={MD5}")
    assert list(tmp_path.iterdir()) == [] and "secret" not in str(raised.value)
    assert len(server.requests) == tries


def test_a_checksum_beside_the_file_or_in_the_config_is_held(server, fetch):
    server.files[f"{PATH}.md5"] = f"{'0' * 32}  f.bin".encode()
    with pytest.raises(InputError, match="should be 0000"):
        fetch(f"{URL}#md5=beside")
    assert fetch(f"{URL}#md5=beside", checksums={"f.bin": hashlib.sha256(BODY).hexdigest()}) == BODY


def test_the_longest_mirror_wins_and_may_be_a_local_file(server, fetch, write):
    mirrors = {"https://": server.url, URL: str(write("mine", BODY))}
    assert fetch(f"{URL}#md5=beside", mirrors=mirrors) == BODY and server.requests == []
    with pytest.raises(InputError, match="should be 1111"):
        fetch(f"{URL}#md5={'1' * 32}", mirrors=mirrors)


def test_a_list_that_ends_early_is_refused(server, fetch):
    def page(query, _):
        hits = [{"id": 1}] * (query["from"] == ["0"])
        return json.dumps({"data": {"hits": hits, "pagination": {"total": 3}}}).encode()

    server.files["/gdc/files"] = page
    with pytest.raises(InputError, match="ends after 1 of 3 files"):
        fetch(f"{GDC}/files?size=1#pages=yes")


def test_the_token_reaches_only_the_gdc(server, fetch, monkeypatch):
    server.files |= {"/gdc/data/1": f"{server.url}{PATH}", "/api.gdc.cancer.gov/data/1": BODY}
    monkeypatch.delenv("GDC_TOKEN", raising=False)
    with pytest.raises(InputError, match="need your GDC token"):
        fetch(f"{GDC}/data/1#token=yes")
    monkeypatch.setenv("GDC_TOKEN", TOKEN)
    fetch(f"{GDC}/data/1#token=yes")
    fetch(f"{GDC}/data/1#token=yes", gdc_api=GDC)
    fetch(f"{URL}#token=yes")
    assert [path for path, headers in server.requests if TOKEN in str(headers)] == ["/gdc/data/1"]
    assert len(server.requests) == 4
    monkeypatch.setenv("GDC_TOKEN", f"{TOKEN}\nmore")
    with pytest.raises(InputError, match="one word") as raised:
        fetch(f"{GDC}/data/1#token=yes")
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize("api", ["https://cancer.gov.example", "http://api.gdc.cancer.gov"])
def test_a_config_cannot_send_the_token_elsewhere(api):
    with pytest.raises(InputError, match="an https address at"):
        checked({"downloads": {"gdc_api": api}}, "config", "")


def test_parallel_calls_to_kegg_keep_apart(server, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "KEGG", server.url)
    monkeypatch.setattr(module, "FOLDER", str(tmp_path))
    settings, started = checked({}, "config", "")["downloads"], time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda at: module.download(server.url + PATH, str(tmp_path / at), settings), "abcd"
            )
        )
    assert time.monotonic() - started > 4 / 3


def test_no_address_leads_out_of_the_downloads():
    for address in (
        f"{URL}#name=../../x",
        "https://provider.example/..",
        "https://provider.example/a%2F..%2Fb",
    ):
        assert ".." not in local_path(address).split("/") and local_path(address).count("/") == 3
