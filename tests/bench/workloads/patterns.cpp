// Deep template code from the standard library alone: log lines are matched with std::regex, and
// their fields are counted in std::map.
//
//   c++ -O2 patterns.cpp
//   patterns [ROUNDS]
#include <cstdio>
#include <cstdlib>
#include <map>
#include <regex>
#include <string>
#include <vector>

using Counts = std::map<std::string, std::map<std::string, int>>;

static std::vector<std::string> make_log(int round) {
    std::vector<std::string> lines;
    for (int i = 0; i < 300; i++)
        lines.push_back("10.0." + std::to_string(i % 7) + "." + std::to_string((i + round) % 251) +
                        (i % 3 ? " GET" : " POST") + " /catalogue/items/" +
                        std::to_string(i * 7919 % 1009) + " " + (i % 11 ? "200" : "404"));
    return lines;
}

static void count_requests(const std::vector<std::string> &lines, Counts &counts) {
    const std::regex request(R"((\d+\.\d+\.\d+\.\d+) (GET|POST) (\S+) (\d{3}))"), number(R"(\d+)");
    for (const std::string &line : lines) {
        std::smatch fields;
        if (!std::regex_match(line, fields, request)) continue;
        counts[fields[1]][std::regex_replace(fields.str(3), number, ":id") + fields.str(4)]++;
    }
}

int main(int argc, char **argv) {
    size_t total = 0;
    for (int round = argc > 1 ? std::atoi(argv[1]) : 500; round > 0; round--) {
        Counts counts;
        count_requests(make_log(round), counts);
        for (const auto &client : counts) total += client.second.size();
    }
    std::printf("%zu\n", total);
}
