"""`sweepmap fetch`, against servers on loopback."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from hub.archives import tar_of, zip_of
from hub.fetching import listed, sha256
from support import ROOT

TOY = ROOT / "configs" / "models" / "toy"


def table(rows):
    lines = (f"A cat number {row}.\tA cat.\t{['entailment', 'neutral'][row % 2]}\n" for row in range(rows))
    return ("premise\thypothesis\tlabel\n" + "".join(lines)).encode()


@pytest.fixture
def publish(site):
    """Serves a file, and returns the declaration of a set that comes from it."""

    def run(file, content, path, checked=True, **keys):
        site.files[file] = content
        checksum = {"sha256": sha256(content)} if checked else {}
        return {"path": path, "download": {"url": f"{site.url}/{file}", **checksum, **keys}}

    return run


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize("checked", [True, False])
def test_one_download_serves_every_set_and_a_second_call_does_nothing(sweepmap, publish, site, data, pack, checked):
    archive = pack([("v/a.tsv", table(4)), ("v/c.tsv", table(6)), ("v/unused.tsv", table(8))])
    sets = {name: publish("all", archive, f"x/{name}.tsv", checked, member=f"v/{name}.tsv") for name in "ac"}
    sets["b"] = publish("b.gz", gzip.compress(table(2)), "b.tsv.gz", checked)
    first = sweepmap(sets)
    assert listed(first) == {"a": "4", "b": "2", "c": "6", "toy": "model"}
    assert f"downloading {site.url}/all" in first.stderr
    kept = {f".downloads/{sha256(archive)}": archive} if checked else {}
    assert files_in(data) == {"x/a.tsv": table(4), "x/c.tsv": table(6), "b.tsv.gz": site.files["b.gz"], **kept}

    times = {path: path.stat().st_mtime_ns for path in data.rglob("*")}
    second = sweepmap(sets)
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert {path: path.stat().st_mtime_ns for path in data.rglob("*")} == times
    assert sorted(request.file for request in site.requests) == ["all", "b.gz"]
    sweepmap(sets, command="plan")


def test_kept_archive_serves_a_later_job_unless_damaged(sweepmap, publish, site, data):
    archive = zip_of([(name, table(4)) for name in "abc"])
    a, b, c = ({name: publish("all", archive, f"{name}.tsv", member=name)} for name in "abc")
    sweepmap(a)
    sweepmap(b, HF_HUB_OFFLINE="1")
    assert len(site.requests) == 1
    (data / ".downloads" / sha256(archive)).write_bytes(zip_of([("c", table(2))]))
    assert listed(sweepmap(c))["c"] == "4"


@pytest.mark.parametrize("checked", [True, False])
def test_processes_share_one_download(sweepmap, publish, site, checked):
    sets = {"a": publish("all", zip_of([("a", table(2000))]), "a.tsv", checked, member="a")}
    sweepmap(sets, status=2, HF_HUB_OFFLINE="1")
    with ThreadPoolExecutor(3) as pool:
        assert [listed(result)["a"] for result in pool.map(sweepmap, [sets] * 3)] == ["2000"] * 3
    assert len(site.requests) == 1


@pytest.mark.parametrize("keys", [{}, {"member": "a"}])
def test_a_sign_in_page_is_not_kept(sweepmap, publish, site, data, keys):
    sets = {"a": publish("a", b"\n<!DOCTYPE html>\n<html>Sign in</html>", "a.tsv", False, **keys)}
    assert "serves a web page" in sweepmap(sets, status=2).stderr
    assert files_in(data) == {}
    site.files["a"] = zip_of([("a", table(2))]) if keys else table(2)
    assert listed(sweepmap(sets))["a"] == "2"


def test_broken_transfer_resumes(sweepmap, publish, site, data):
    site.faults["GET", "a"] = [lambda status, headers, body: (status, headers, body[:1000])]
    sweepmap({"a": publish("a", table(200), "a.tsv")})
    assert site.requests[1].headers["Range"] == "bytes=1000-"
    assert files_in(data) == {"a.tsv": table(200)}


def test_failures_do_not_stop_the_rest(sweepmap, publish, site, data):
    sets = {
        "mnli_train_sample": None,
        **{name: {"path": name, "download": {"url": f"{site.url}/gone", "member": name}} for name in ["g1", "g2"]},
        "changed": publish("changed", table(4), "changed.tsv", sha256=sha256(table(2))),
        "packed": publish("packed", zip_of([("inner.tsv", table(2))]), "packed.tsv", False),
        "loose": publish("loose", table(6), "loose.tsv", member="a"),
        "endless": publish("endless", table(8), "endless.tsv"),
        "unreadable": publish("unreadable", table(2) + b"one field\n", "unreadable.tsv"),
        "sound": publish("sound", table(2), "sound.tsv"),
    }
    site.faults["GET", "endless"] = [lambda status, headers, body: (status, {"Content-Length": 9 * 10**9}, body)]
    result = sweepmap(sets, status=2)
    assert listed(result) == {"sound": "2", "toy": "model"}
    assert set(files_in(data)) == {"sound.tsv", "unreadable.tsv"}
    assert len(site.gets("gone")) == 1
    for subject, message in {
        "'mnli_train_sample'": "any sample of mnli_train",
        "'g1'": "status 404",
        "'g2'": "status 404",
        "'changed'": "wrong checksum",
        "'packed'": "one of its files: inner.tsv",
        "'loose'": "leave out member",
        "'endless'": "limit of 8.0 GB",
        "unreadable.tsv:4": "field",
    }.items():
        assert any(subject in line and message in line for line in result.stderr.splitlines()), subject


def test_offline(sweepmap, publish, site, hub):
    result = sweepmap({"a": publish("a", table(2), "a.tsv")}, "--set=model=org/model", status=2, HF_HUB_OFFLINE="1")
    assert result.stderr.count("HF_HUB_OFFLINE is set") == 2
    assert site.requests == hub.site.requests == []


def test_token_goes_to_the_hub_alone(sweepmap, publish, site, hub):
    hub.push({"on_hub.safetensors": table(4)})  # The ending makes the hub redirect to another host.
    sets = {
        "a": publish("a", table(2), "a.tsv"),
        "b": {"path": "b.tsv", "download": f"{hub.site.url}/org/model/resolve/main/on_hub.safetensors"},
    }
    result = sweepmap(sets, HF_TOKEN="hf_secret")
    assert [request.headers["Authorization"] for request in hub.site.requests] == ["Bearer hf_secret"]
    assert [request.headers["Authorization"] for request in site.requests + hub.storage.requests] == [None, None]
    assert "hf_secret" not in result.stdout + result.stderr


def test_only_what_the_cells_use_is_fetched(sweepmap, publish, site, hub):
    commit = hub.push({path.name: path.read_bytes() for path in TOY.iterdir()}, ref="v1")
    sets = {"a": publish("a", table(2), "a.tsv"), "b": publish("b", table(4), "b.tsv")}
    job = {"run": {"pretrained": False}, "sweep": {"train": ["a", "b"], "model": ["org/other", "org/model@v1"]}}
    arguments = ["--set=train=b", "--set=model=org/model@v1"]
    result = sweepmap(sets, *arguments, job=job)
    assert listed(result) == {"b": "4", "org/model@v1": "model"}
    assert commit in result.stdout
    assert [request.file for request in site.requests] == ["b"]
    sweepmap(sets, *arguments, job=job, command="plan", HF_HUB_OFFLINE="1")


def test_weights_are_fetched_and_read_though_a_set_is_missing(sweepmap, hub):
    hub.push({**{path.name: path.read_bytes() for path in TOY.iterdir()}, "model.safetensors": b"no tensors"})
    result = sweepmap({"qqp_train_sample": None}, "--set=model=org/model", status=2)
    assert len(hub.storage.gets("model.safetensors")) == 1
    assert "model.safetensors" in result.stderr.splitlines()[-1]
    assert result.stdout == ""


def test_where_files_go_without_the_option(sweepmap, publish, tmp_path):
    sets = {"a": publish("a", table(2), "a.tsv")}
    sweepmap(sets, with_data=False, SWEEPMAP_DATA=str(tmp_path / "named"))
    assert files_in(tmp_path / "named") == {"a.tsv": table(2)}
    sweepmap(sets, with_data=False)
    assert (tmp_path / "jobs" / "a.tsv").read_bytes() == table(2)
    assert "--data" in sweepmap({"rte_dev": None}, with_data=False, status=2, HF_HUB_OFFLINE="1").stderr


def test_download_stays_in_the_data_folder(sweepmap, publish, site, tmp_path):
    for path in ["../a.tsv", "x/../../a.tsv", "~/a.tsv", str(tmp_path / "a.tsv")]:
        assert "within the data folder" in sweepmap({"a": publish("a", table(2), path)}, status=2).stderr
    assert site.requests == []


def test_two_downloads_to_one_path_are_refused(sweepmap, publish):
    sets = {"a": publish("a", table(2), "same.tsv"), "b": publish("b", table(4), "same.tsv")}
    assert "both go to" in sweepmap(sets, status=2).stderr


def test_published_file_never_stands_in_for_another_path(sweepmap, publish, site):
    result = sweepmap({"a": publish("a", table(2), "a.tsv")}, "--set=datasets.a.path=filtered.tsv", status=2)
    assert "no file for dataset 'a'" in result.stderr
    assert site.requests == []
    # Whatever the order of the keys, a download beside the new path counts.
    sweepmap(
        {"hans_eval": dict(reversed(publish("a", table(2), "mine.tsv").items()))},
        "--set=datasets.hans_eval.labels=[entailment, neutral]",
    )


@pytest.mark.parametrize(
    ("download", "message"),
    [
        ("example.org/a.tsv", "must start with https://"),
        ({"member": "a"}, "needs a url"),
        ({"sha256": "abc"}, "64 hexadecimal digits"),
        ({"sha265": "abc"}, "did you mean 'sha256'"),
    ],
)
def test_bad_declaration(sweepmap, download, message):
    assert message in sweepmap({"a": {"path": "a.tsv", "download": download}}, status=2, HF_HUB_OFFLINE="1").stderr


@pytest.mark.parametrize("command", ["plan", "run"])
def test_missing_set_names_fetch_only_where_that_helps(sweepmap, data, command):
    data.mkdir()
    sets = {"qqp_train": None, "paws_qqp_eval": None, "qqp_train_sample": None}
    lines = sweepmap(sets, command=command, status=2, HF_HUB_OFFLINE="1").stderr.splitlines()
    helps = {name: "sweepmap fetch" in line for name in sets for line in lines if f"dataset '{name}'" in line}
    assert helps == {"qqp_train": True, "paws_qqp_eval": True, "qqp_train_sample": False}
