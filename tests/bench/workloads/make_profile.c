/* Writes a made-up profile of a large C++ service, for measuring the reports.
 *
 *   make_profile FILE PATHS [SEED [bushy]]
 *
 * The program is the same for every seed: functions in layers, each with a few call sites into
 * deeper layers, the last of which are a library's templates. A seed is one run of it: PATHS
 * distinct stacks, some 25 frames deep and each with a cost, found by walks that favour each
 * function's first sites. Their tree has about five frames for each path, as the profiles of
 * documents.cpp and interpreter.c do, because each walk ends in up to four lines of one function.
 * With "bushy" each walk ends in one line, which makes about nine frames for each path. */
#include <ecoprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAYERS = 36,
    USER_LAYERS = 26,
    LEAST_DEPTH = 14,
    SITES = 6,
    FUNCTION_LINES = 2 * SITES + 2,
    FUNCTIONS_IN_FILE = 25,
    THREADS = 8,
    PATHS_PER_FUNCTION = 50,
    PERIOD_NS = 1000000,
};

typedef struct {
    ecoprof *profile;
    ecoprof_table *samples, *heap;
    ecoprof_id module;
    unsigned width;     /* functions in a layer */
    ecoprof_id *frames; /* for each site of each function, once it is used */
    uint64_t random;
} service;

static uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xd6e8feb86659fd93;
    return value ^ value >> 32;
}

static int64_t below(service *self, uint64_t limit) {
    return (int64_t)(scramble(++self->random) % limit);
}

/* Mostly 1, and now and then thousands. */
static int64_t long_tailed(service *self) {
    return 20000 / (1 + below(self, 20000));
}

static ecoprof_function describe_function(service *self, unsigned number) {
    static const char *const nouns[] = {"Order", "Index", "Session", "Cache", "Planner", "Codec"};
    static const char *const verbs[] = {"load", "resolve", "update", "encode", "visit"};
    const char *noun = nouns[number / FUNCTIONS_IN_FILE % 6], *verb = verbs[number % 5];
    bool is_users = number / self->width < USER_LAYERS;
    char name[256], full_name[320], file[96];
    if (number == 0)
        snprintf(name, sizeof name, "main");
    else if (is_users)
        snprintf(name, sizeof name, "shop::%s::%s_%u", noun, verb, number);
    else
        snprintf(name, sizeof name,
                 "std::__detail::_Table<std::pair<const std::basic_string<char>, shop::%s%u>, "
                 "std::allocator<shop::%s%u> >::_M_%s",
                 noun, number, noun, number, verb);
    snprintf(full_name, sizeof full_name, "%s(const shop::Request&, unsigned long)", name);
    snprintf(file, sizeof file, is_users ? "/src/shop/part_%u.cpp" : "/usr/include/c++/table_%u.h",
             number / FUNCTIONS_IN_FILE);
    return (ecoprof_function){
        .name = ecoprof_add_string(self->profile, name),
        .full_name = ecoprof_add_string(self->profile, full_name),
        .file = ecoprof_add_string(self->profile, file),
        .line = 1 + number % FUNCTIONS_IN_FILE * FUNCTION_LINES,
        .module = self->module,
        .flags = is_users ? ECOPROF_FUNCTION_USER : 0,
    };
}

static void add_source(service *self, const ecoprof_function *function, unsigned number) {
    for (unsigned line = 0; line < FUNCTION_LINES; line++) {
        char text[160] = "}";
        if (line == 0)
            snprintf(text, sizeof text, "void %s(const Request &request, size_t limit) {",
                     ecoprof_text(self->profile, function->name));
        else if (line + 1 < FUNCTION_LINES)
            snprintf(text, sizeof text, "    if (limit > %u) step_%u(request);", line, number);
        ecoprof_add_source_line(self->profile,
                                (ecoprof_source_line){function->file, function->line + line,
                                                      ecoprof_add_string(self->profile, text)});
    }
}

static ecoprof_id frame_at(service *self, unsigned number, unsigned site) {
    ecoprof_id *frame = &self->frames[(size_t)number * SITES + site];
    if (*frame) return *frame;
    ecoprof_function function = describe_function(self, number);
    if (function.flags) add_source(self, &function, number);
    return *frame = ecoprof_add_frame(
               self->profile,
               (ecoprof_frame){.function = ecoprof_add_function(self->profile, function),
                               .file = function.file,
                               .line = function.line + 1 + 2 * site,
                               .column = 20});
}

/* Returns the stack of a caller, and sets `callee` to the function that it calls. */
static ecoprof_id walk(service *self, unsigned *callee) {
    ecoprof_id stack = 0;
    int64_t depth = LEAST_DEPTH + below(self, LAYERS - LEAST_DEPTH);
    for (unsigned layer = 0, number = 0; layer < depth; layer++) {
        unsigned site = below(self, 100) < 84 ? 0 : 1 + below(self, 1 + below(self, SITES - 1));
        stack = ecoprof_add_stack(self->profile, stack, frame_at(self, number, site));
        number = (layer + 1) * self->width + scramble(number * SITES + site + 1) % self->width;
        *callee = number;
    }
    return stack;
}

static void add_costs(service *self, ecoprof_id stack) {
    int64_t thread = 1 + below(self, THREADS), kind = below(self, 10), count = long_tailed(self);
    if (kind < 6)
        ecoprof_add_row(self->samples, (int64_t[]){stack, thread, count, count * PERIOD_NS});
    if (kind < 4) return;
    int64_t allocs = 10 * long_tailed(self), size = 16 << below(self, 7), live = !below(self, 20);
    ecoprof_add_row(self->heap, (int64_t[]){stack, thread, allocs, allocs / 50, allocs - live,
                                            allocs * size, allocs / 3, live, live * size, size});
}

static ecoprof_table *add_table(ecoprof *profile, const char *name, const char *const *amounts) {
    ecoprof_column columns[ECOPROF_MAX_COLUMNS] = {{"stack", ECOPROF_STACK, NULL},
                                                   {"thread", ECOPROF_THREAD, NULL}};
    size_t count = 2;
    while (*amounts) columns[count++] = (ecoprof_column){*amounts++, ECOPROF_AMOUNT, NULL};
    return ecoprof_add_table(profile, name, columns, count);
}

static service start_service(size_t paths, uint64_t seed) {
    ecoprof *profile = ecoprof_create();
    service self = {.profile = profile, .random = seed << 40};
    self.width = 4 + paths / PATHS_PER_FUNCTION / LAYERS;
    self.frames = calloc((size_t)self.width * LAYERS * SITES, sizeof *self.frames);
    if (!self.frames) abort();
    self.module =
        ecoprof_add_module(profile, (ecoprof_module){ecoprof_add_string(profile, "/bin/shop"),
                                                     ecoprof_add_string(profile, "5e1f")});
    self.samples = add_table(profile, "samples", (const char *[]){"samples", "cpu_ns", NULL});
    self.heap =
        add_table(profile, "heap",
                  (const char *[]){"allocs", "reallocs", "frees", "alloc_bytes", "temp_allocs",
                                   "live_blocks", "live_bytes", "peak_bytes", NULL});
    profile->run = (ecoprof_run){ecoprof_add_string(profile, "shop"),
                                 (uint32_t)seed,
                                 ECOPROF_CLOCK_PERF,
                                 ECOPROF_ENDING_EXIT,
                                 .complete = true,
                                 .period_ns = PERIOD_NS,
                                 .wall_ns = paths * PERIOD_NS};
    for (unsigned i = 0; i < THREADS; i++) {
        char name[16];
        snprintf(name, sizeof name, "worker-%u", i);
        ecoprof_add_thread(profile, (ecoprof_thread){ecoprof_add_string(profile, name), i + 1, 1});
    }
    return self;
}

int main(int argc, char **argv) {
    bool is_bushy = argc == 5 && strcmp(argv[4], "bushy") == 0;
    if (argc < 3 || argc > 4 + is_bushy)
        return fputs("usage: make_profile FILE PATHS [SEED [bushy]]\n", stderr), 2;
    size_t paths = strtoul(argv[2], NULL, 10);
    service self = start_service(paths, argc > 3 ? strtoul(argv[3], NULL, 10) : 1);
    for (size_t found = 0; found < paths;) {
        unsigned leaf = 0;
        ecoprof_id caller = walk(&self, &leaf);
        int64_t lines = is_bushy ? 1 : 1 + below(&self, 4);
        for (; lines > 0 && found < paths; lines--) {
            size_t known = self.profile->stacks.count;
            ecoprof_id frame = frame_at(&self, leaf, below(&self, SITES));
            ecoprof_id stack = ecoprof_add_stack(self.profile, caller, frame);
            if (stack < known) continue;
            add_costs(&self, stack);
            found++;
        }
    }
    ecoprof_error error;
    bool is_written = ecoprof_write(self.profile, argv[1], &error);
    if (!is_written) fprintf(stderr, "%s\n", error.message);
    printf("%zu paths, %zu frames in their tree, %zu functions\n", paths,
           self.profile->stacks.count - 1, self.profile->functions.count - 1);
    ecoprof_free(self.profile);
    free(self.frames);
    return !is_written;
}
