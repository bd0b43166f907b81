"""The page of a real server in Firefox, behind a token. consumers/page/firefox.js clicks."""

import json

from harness import ROOT, ZPROF, build, output_of, start
from harness.served import fetch, served


def test_the_main_flows(folder):
    app = build(folder, ROOT / "docs/examples/session_server.c", "cc")
    with start(app.command, folder, {"ZPROF_SERVE": 1}) as server:
        address = f"http://127.0.0.1:{int(server.stdout.readline())}"
        for user in range(20):
            assert fetch(address, f"/user/{user}")[0] == 200
        report = output_of([ZPROF, "view", "--pid", server.pid, "--json", "--route", "user"])
        allocs = json.loads(report)["allocations"]["allocs"]
        assert allocs >= 20
        with served("--pid", server.pid, "--host", "127.0.0.2") as url:
            output_of(
                ["node", ROOT / "tests/consumers/page/firefox.js", url, allocs],
                env={"HOME": folder},
            )
