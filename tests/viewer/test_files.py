"""zprof view on every kind of file that it may be given, and on places that it cannot write to."""

import gzip
import os
import struct

import pytest
from harness import ROOT, Profile, output_of, zprof
from harness.crafted import Crafted, chunk, field, sealed


def small():
    profile = Crafted()
    profile.measure("heap", ["main", "parse"], allocs=3)
    return profile


CONTENT = small().content()
WHOLE = sealed(CONTENT)
TOO_DEEP = chunk("stacks", {"parent": range(2, 70000), "frame": [1] * 69998})
BAD_FILES = {
    "empty": (b"", "is empty"),
    "text": (b"main;parse 3\n", "is not a zprof profile"),
    "gzipped text": (gzip.compress(bytes(1 << 20)), "is not a zprof profile"),
    "cut in the head": (WHOLE[:12], "is cut short"),
    "cut at the end": (WHOLE[:-1], "is cut short"),
    "cut gzip": (gzip.compress(WHOLE)[:-20], "is cut short"),
    "damaged gzip": (gzip.compress(WHOLE)[:-8] + bytes(8), "does not decompress"),
    "changed": (WHOLE.replace(b"parse", b"parsE"), "checksum does not match"),
    "twice": (WHOLE + WHOLE, "goes on past its end"),
    "newer": (sealed(CONTENT, version=2), "newer zprof (format version 2"),
    "huge": (WHOLE[:12] + struct.pack("<Q", 1 << 40) + WHOLE[20:], "limit of 2 GiB"),
    "long name": (sealed(CONTENT + field(5, field(1, b"x" * 65537))), "longer than the limit"),
    "repeated name": (sealed(CONTENT + field(5, field(1, b"main"))), "repeated"),
    "deep": (sealed(CONTENT + TOO_DEEP), "deeper than the limit"),
    "cycle": (sealed(CONTENT + chunk("stacks", {"parent": [3]})), "before its caller"),
    "dangling": (sealed(CONTENT + chunk("waits", {"stack": [9]})), "out of range"),
    "ragged": (sealed(CONTENT + chunk("waits", {"stack": [1], "wait_ns": []})), "differ in length"),
    "reshaped": (sealed(CONTENT + chunk("heap", {"stack": [1]})), "changes its columns"),
    "overflow": (sealed(CONTENT + chunk("waits", {"wait_ns": [1 << 62]})), "impossibly large"),
    "garbage": (sealed(CONTENT + b"\x32\x7f"), "does not parse"),
}


def refusal(*arguments, status=1, **options):
    done = zprof("view", *arguments, **options)
    assert (done.returncode, done.stdout or "") == (status, ""), done.stderr
    assert done.stderr.startswith("zprof: ") and done.stderr.count("\n") == 1
    assert "; " in done.stderr, "it names no next step"
    return done.stderr


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_its_own_message(folder, kind):
    data, message = BAD_FILES[kind]
    (folder / "bad.ecoprof").write_bytes(data)
    said = refusal("bad.ecoprof", cwd=folder)
    assert "bad.ecoprof" in said and message in said


def test_what_is_no_file_is_refused(folder):
    assert "does not exist" in refusal("absent.ecoprof", cwd=folder)
    assert "Is a directory" in refusal(folder)
    assert "is not a zprof profile" in refusal("/dev/zero")
    assert "no profile in this folder" in refusal(cwd=folder)


def test_wrong_usage_is_refused_before_the_file_is_read(folder):
    assert "alloc-bytes" in refusal("--folded", "speed", "absent", status=2, cwd=folder)
    assert "regular expression" in refusal("--focus", "(", "absent", status=2, cwd=folder)
    assert "no JSON form" in refusal("--json", "--folded", "time", "absent", status=2, cwd=folder)


@pytest.mark.parametrize(
    "metric, option",
    [
        ("time", "--hz"),
        ("calls", "--profile-calls"),
        ("wait", "--waits"),
        ("leaked-bytes", "--heap"),
    ],
)
def test_an_unrecorded_metric_names_its_option(folder, metric, option):
    assert option in refusal("--folded", metric, small().save(folder).path)


def test_gzip_pipes_and_odd_paths_work(folder):
    path = folder / "é 日本.ecoprof.gz"
    path.write_bytes(gzip.compress(WHOLE))
    assert Profile(path).total("allocs", "parse") == 3
    assert Profile(path).view().splitlines()[0].endswith("/é 日本.ecoprof.gz")
    piped = zprof("view", "--folded", "allocs", "/dev/stdin", input=WHOLE, text=False)
    assert piped.stdout == b"main;parse 3\n"


def test_unknown_tables_columns_and_fields_are_passed_over(folder):
    later = chunk("futures", {"stack": [1], "joules": [5]}) + field(9, b"later")
    later += chunk("frames", {"function": [1], "discriminator": [4]})
    (folder / "app.ecoprof").write_bytes(sealed(CONTENT + later))
    assert Profile(folder / "app.ecoprof").total("allocs") == 3


def test_protoc_reads_what_the_documentation_describes():
    command = ["protoc", "--decode=ecoprof.wire.Profile", "ecoprof.proto"]
    text = output_of(command, ROOT / "format", input=WHOLE, text=False).decode()
    assert f"size_bytes: {len(WHOLE)}" in text and "ENDING_EXIT" in text and "kind: STACK" in text


def test_without_a_file_it_takes_the_newest(folder):
    for age, name in enumerate(["middle", "newest", "oldest"]):
        os.utime(Crafted(name).save(folder, f"{name}.ecoprof").path, (0, [20, 30, 10][age]))
    done = zprof("view", cwd=folder)
    assert done.stdout.startswith("[profile] newest.ecoprof\nnewest: ")
    assert "newest.ecoprof" in done.stderr


def test_output_is_replaced_whole_or_not_at_all(folder):
    path, output = small().save(folder).path, folder / "out"
    assert zprof("view", path, "--folded", "allocs", "-o", output).stdout == ""
    refusal(path, "--folded", "calls", "-o", output)
    assert output.read_text() == "main;parse 3\n"
    assert sorted(os.listdir(folder)) == ["app.ecoprof", "out"]


def test_output_follows_a_link_and_reaches_a_device(folder):
    path = small().save(folder).path
    (folder / "target").touch()
    (folder / "link").symlink_to("target")
    zprof("view", path, "--folded", "allocs", "-o", folder / "link")
    assert (folder / "target").read_text() == "main;parse 3\n"
    assert zprof("view", path, "--folded", "allocs", "-o", "/dev/stdout").stdout == "main;parse 3\n"


def test_output_that_cannot_be_written_is_an_error(folder):
    path = small().save(folder).path
    assert "cannot write" in refusal(path, "-o", folder / "absent/out")
    assert "would replace the profile" in refusal(path, "-o", path, status=2)
    assert path.read_bytes() == WHOLE
    with open("/dev/full", "w") as full:
        assert "No space left" in refusal(path, stdout=full)
