/* Standard containers, arrays and trees are found, each with its length and its holder.
 * routes: plugin
 * clangs: 22
 * env: ZPROF_HEAP=1
 * expect: {(each["kind"], each["elements"], each["held_by"].split(" -> ")[1].split(".")[1])
 *     for each in report()["heap"]["collections"]} == {("vector", 1000, "full"),
 *     ("vector", 5, "roomy"), ("map", 300, "sorted"), ("unordered_map", 200, "hashed"),
 *     ("list", 100, "listed"), ("array", 77, "array"), ("tree", 31, "tree"),
 *     ("deque", None, "queued")}
 * expect: total("leaked-bytes") == 0
 */
#include "case.h"
#include <deque>
#include <list>
#include <map>
#include <unordered_map>
#include <vector>

struct Branch {
    Branch *left, *right;
};

struct Store {
    std::vector<double> full, roomy;
    std::map<int, long> sorted;
    std::unordered_map<int, int> hashed;
    std::list<int> listed;
    std::deque<short> queued;
    float *array;
    Branch *tree;
} * store;

FRAME Branch *grow(int depth) {
    return depth ? new Branch{grow(depth - 1), grow(depth - 1)} : nullptr;
}

int main() {
    store = new Store();
    store->full.resize(1000);
    store->roomy.reserve(64), store->roomy.resize(5);
    TIMES(300) store->sorted[i] = i;
    TIMES(200) store->hashed[i] = i;
    TIMES(100) store->listed.push_back(i);
    TIMES(3000) store->queued.push_back(i);
    store->array = new float[77];
    store->tree = grow(5);
}
