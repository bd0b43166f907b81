"""The debug adapter as a proxy. The test is the editor and, through two FIFOs, the adapter too."""

import contextlib
import json
import os

import pytest
from harness import ZPROF, start, zprof


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(seq, command, **arguments):
    return {"seq": seq, "type": "request", "command": command, "arguments": arguments}


class Side:
    def __init__(self, source, sink):
        self.source, self.sink, self.count = source, sink, 0

    def write(self, data):
        self.sink.write(data)
        self.sink.flush()

    def send(self, message):
        self.write(frame(message))

    def answer(self, asked, **body):
        response = {"seq": 0, "type": "response", "success": True, "body": body}
        self.send(response | {"request_seq": asked["seq"], "command": asked["command"]})

    def take(self):
        name, length = self.source.readline().split(b": ")
        assert (name, self.source.readline()) == (b"Content-Length", b"\r\n")
        message = json.loads(self.source.read(int(length)))
        self.count += 1
        assert message["seq"] == self.count
        return message


@pytest.fixture
def sides(folder):
    """The proxy, and its two sides once they have initialized."""
    os.mkfifo(folder / "in")
    os.mkfifo(folder / "out")
    relay = ["sh", "-c", "exec 3<&0; cat <&3 >in & cat out; exit 3"]
    with contextlib.ExitStack() as stack:
        proxy = stack.enter_context(start([ZPROF, "dap", "--", *relay], folder, text=False))
        source = stack.enter_context(open(folder / "in", "rb"))
        adapter = Side(source, stack.enter_context(open(folder / "out", "wb")))
        editor = Side(proxy.stdout, proxy.stdin)
        editor.send(request(100, "initialize", adapterID="x"))
        adapter.answer(adapter.take())
        assert editor.take()["request_seq"] == 100
        yield proxy, editor, adapter


def end(proxy, editor, adapter):
    editor.sink.close()
    assert adapter.source.read() == b""
    adapter.sink.close()
    return proxy.stderr.read().decode(), proxy.wait()


def test_answers_find_their_requests_and_keep_unknown_fields(sides):
    _, editor, adapter = sides
    odd = {"text": "é\n\0/😀", "big": 2**64 - 1, "real": 0.1, "none": None, "wide": "x" * 3000000}
    editor.send(request(101, "one", **odd) | {"extra": [1]})
    editor.send(request(102, "two"))
    one, two = adapter.take(), adapter.take()
    assert (one["arguments"], one["extra"]) == (odd, [1])
    adapter.answer(two)
    adapter.answer(one, **odd)
    assert editor.take()["request_seq"] == 102
    answer = editor.take()
    assert (answer["request_seq"], answer["body"]) == (101, odd)
    assert end(*sides) == ("", 0)


def test_reverse_requests(sides):
    _, editor, adapter = sides
    adapter.send(request(55, "runInTerminal"))
    editor.answer(editor.take(), processId=9)
    answer = adapter.take()
    assert (answer["request_seq"], answer["body"]) == (55, {"processId": 9})


def test_cancel_and_progress_name_the_same_request(sides):
    _, editor, adapter = sides
    editor.send(request(101, "slow"))
    slow = adapter.take()
    adapter.send({"type": "event", "event": "progressStart", "body": {"requestId": slow["seq"]}})
    assert editor.take()["body"] == {"requestId": 101}
    editor.send(request(102, "cancel", requestId=101))
    assert adapter.take()["arguments"] == {"requestId": slow["seq"]}
    # The editor has no such request, though the adapter has one of that number.
    editor.send(request(103, "cancel", requestId=slow["seq"]))
    assert editor.take()["request_seq"] == 103
    editor.send(request(104, "cancel", requestId=slow["seq"], progressId="p"))
    assert adapter.take()["arguments"] == {"progressId": "p"}


def test_own_requests_are_hidden(sides):
    _, editor, adapter = sides
    editor.send(request(101, "zprof/report"))
    own = adapter.take()
    adapter.send({"type": "event", "event": "module"})
    adapter.answer(own, result="error: invalid target")
    assert editor.take()["event"] == "module"
    answer = editor.take()
    assert (answer["request_seq"], answer["success"], answer["body"]) == (101, False, {})
    assert "no program is being debugged" in answer["message"]


@pytest.mark.parametrize(
    "command, arguments, reason",
    [
        ("zprof/reprot", {}, "there is no request zprof/reprot"),
        ("zprof/report", {"rows": "ten"}, "rows must be of type int"),
        ("zprof/report", {"rows": -1}, "at least 1"),
        ("zprof/report", {"focus": "(("}, "(("),
    ],
)
def test_wrong_requests(sides, command, arguments, reason):
    _, editor, _ = sides
    editor.send(request(101, command, **arguments))
    assert reason in editor.take()["message"]
    assert end(*sides) == ("", 0)


def test_adapter_that_dies(sides):
    proxy, editor, adapter = sides
    editor.send(request(101, "threads"))
    editor.send(request(102, "zprof/report"))
    adapter.take(), adapter.take()
    adapter.sink.close()
    answers = [editor.take(), editor.take()]
    assert {(a["request_seq"], a["success"]) for a in answers} == {(101, False), (102, False)}
    assert "ended with status 3" in editor.take()["body"]["output"]
    assert proxy.wait() == 1


@pytest.mark.parametrize("culprit", ["the editor", "the debug adapter"])
def test_malformed_frames_are_skipped(sides, culprit):
    _, editor, adapter = sides
    sender, receiver = (editor, adapter) if culprit == "the editor" else (adapter, editor)
    for data, reason in [
        (b"hello there\n", "does not begin with a Content-Length"),
        (b"Content-Length: -5\r\n\r\n", "not a number"),
        (b"Content-Length: 99999999999999999999999\r\n\r\n{}", "over 256 MB"),
        (b"Content-Length: 2\n\n{}", "CR LF"),
        (b"Content-Type: json\r\n\r\n{}", "no Content-Length"),
        (b"x" * 5000, "has no end"),
        (frame(b"{oops"), "not a JSON object"),
        (frame(b""), "not a JSON object"),
        (frame(b"[" * 100000), "not a JSON object"),
        (frame({"seq": 1}), "no request, response or event"),
        (frame({"type": "request", "command": "x"}), "no seq"),
    ]:
        sender.write(data)
        notice = editor.take()["body"]["output"]
        assert reason in notice and culprit in notice
        sender.send({"type": "event", "event": "sound"})
        assert receiver.take()["event"] == "sound"
    said, status = end(*sides)
    assert (said.count("malformed"), status) == (11, 1)


def test_input_that_ends_inside_a_frame(sides):
    sides[1].write(b"Content-Length: 1000\r\n\r\n{")
    said, status = end(*sides)
    assert "ended in the middle" in said and status == 1


@pytest.mark.parametrize(
    "adapter, reason", [([], "apt install lldb-19"), (["/no/adapter"], "cannot start /no/adapter")]
)
def test_missing_adapter(folder, adapter, reason):
    first = frame(request(1, "initialize"))
    done = zprof("dap", *adapter, env={"PATH": folder}, input=first, text=False)
    answer = json.loads(done.stdout.split(b"\r\n\r\n")[1])
    assert (done.returncode, answer["success"], answer["request_seq"]) == (1, False, 1)
    assert reason in answer["message"] and reason in done.stderr.decode()
