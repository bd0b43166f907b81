// Finds the commonest word in some generated text. Three of its lines do needless work, and the
// summary that `./dev run` prints points at each. The comments marked "Mend" say what to change.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

using Counts = std::map<std::string, int>;

static std::string make_line(std::mt19937 &random) {
    static const char *const parts[] = {"pro", "fil", "ing", "allo", "ca", "tion", "sam", "ple"};
    std::string line;
    line.reserve(1024);
    for (int word = 0; word < 40; word++) {
        for (int part = 0; part < 3; part++) line += parts[random() % 8];
        line += ' ';
    }
    return line;
}

// Mend: take the list by const reference, and it is no longer copied for every word.
static bool is_ignored(const std::string &word, std::vector<std::string> ignored) {
    return std::find(ignored.begin(), ignored.end(), word) != ignored.end();
}

static void count_words(std::string line, const std::vector<std::string> &ignored, Counts &counts) {
    for (size_t end; (end = line.find(' ')) != std::string::npos;) {
        std::string word = line.substr(0, end);
        // Mend: move an index along the line, where this copies all the rest of it.
        line = line.substr(end + 1);
        if (!is_ignored(word, ignored)) counts[word]++;
    }
}

// Mend: return a std::string. Nobody frees this buffer, so it is still live at exit.
static const char *describe(const Counts::value_type &entry) {
    char *text = new char[100000];
    std::snprintf(text, 100000, "'%s', %d times", entry.first.c_str(), entry.second);
    return text;
}

int main() {
    const std::vector<std::string> ignored(12, "a-word-that-is-too-common-to-count");
    std::mt19937 random;
    Counts counts;
    for (int line = 0; line < 25000; line++) count_words(make_line(random), ignored, counts);
    auto by_count = [](const auto &left, const auto &right) { return left.second < right.second; };
    auto commonest = std::max_element(counts.begin(), counts.end(), by_count);
    std::printf("The commonest word is %s.\n", describe(*commonest));
}
