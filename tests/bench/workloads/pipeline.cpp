// A real threaded C++ program: two threads parse TOML files, and the main one prints what they
// hand over and frees it.
//
//   c++ -O2 -pthread pipeline.cpp
//   pipeline [FILES]
//
// The library comes with Debian's libtoml11-dev.
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <queue>
#include <sstream>
#include <thread>
#include <toml.hpp>

class Channel {
  public:
    void send(toml::value value) {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return values.size() < 16; });
        values.push(std::move(value));
        changed.notify_all();
    }

    toml::value receive() {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return !values.empty(); });
        toml::value value = std::move(values.front());
        values.pop();
        changed.notify_all();
        return value;
    }

  private:
    std::mutex mutex;
    std::condition_variable changed;
    std::queue<toml::value> values;
};

static void write_services(std::ostream &text, int file) {
    for (int i = 0; i < 20; i++)
        text << "[service-" << i << "]\nhost = \"node-" << file * 20 + i << ".cluster.example\"\n"
             << "ports = [" << 8000 + i << ", " << 9000 + i << "]\nstarted = 2024-05-01T07:30:00Z\n"
             << "limits = { cores = " << i << ".5, restart = true }\n";
}

static void parse_files(Channel *parsed, int first, int end) {
    for (int file = first; file < end; file++) {
        std::stringstream text;
        write_services(text, file);
        parsed->send(toml::parse(text));
    }
}

int main(int argc, char **argv) {
    int files = argc > 1 ? std::atoi(argv[1]) : 400;
    Channel parsed;
    std::thread first(parse_files, &parsed, 0, files / 2);
    std::thread second(parse_files, &parsed, files / 2, files);
    size_t total_bytes = 0;
    for (int file = 0; file < files; file++) total_bytes += toml::format(parsed.receive()).size();
    first.join();
    second.join();
    std::printf("%zu\n", total_bytes);
}
