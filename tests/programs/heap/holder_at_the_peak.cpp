/* Destructors empty a C++ program's heap before it exits. What held the memory is still named, and
 * the snapshot that names it is in no list.
 * env: ZPROF_HEAP=1
 * expect: "cache" in report("--heap", "--snapshot", "peak")["heap"]["largest"][0]["held_by"]
 * expect: report("--snapshot", "peak")["heap"]["bytes"] > 0.8 * report()["allocations"]["peak_bytes"]
 * expect: "cache" in view("--heap").split("Holders")[1]
 * expect: "Holders" not in view("--heap", "--snapshot", "exit")
 * expect: [(each["uid"], each["title"]) for each in report()["heap"]["snapshots"]]
 *     == [(1, "mine"), (2, "exit")]
 * expect: report()["heap"]["uid"] == 2 and total("leaked-bytes", "loses") == 16
 * expect: not list(path.parent.glob("*.snapshot"))
 */
#include "case.h"
#include <string>
#include <unordered_map>
#include <vector>
#include <zprof.h>

std::unordered_map<std::string, std::vector<int>> cache;

FRAME void fills() {
    TIMES(20000) cache["key-" + std::to_string(i)].resize(250);
}

FRAME void loses() { KEEP((char *)malloc(16)); }

int main() {
    loses(), fills();
    REQUIRE(zprof_snapshot_count() == 0 && zprof_snapshot_take("mine") <= 1);
}
