/* Protobuf messages that follow one another read as one, so each entry is packed as a Profile of
 * its own and compressed at once. The ids of each list are 1, 2, 3 in order, as Parca requires.
 * An inlined frame has a location of its own, since speedscope reads one line of each. */
#include "export/pprof.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "analysis/checks/warnings.h"
#include "analysis/combine/window.h"
#include "analysis/costs/estimates.h"
#include "analysis/source/names.h"
#include "containers/map.h"
#include "containers/strings.h"
#include "export/contents.h"
#include "pprof.pb-c.h"
#include "terminal/text.h"

#define PENDING_BYTES (1 << 16)
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8

/* The columns of the table of samples. The amounts follow. */
enum { STACK, THREAD, ROUTE, TYPE, KEY_COUNT };
_Static_assert(KEY_COUNT + ZP_METRIC_COUNT <= ECOPROF_MAX_COLUMNS, "every metric needs a column");

typedef struct {
    const zp_selection *selection;
    zp_export_contents contents;
    const zp_pprof_kind *kind;
    bool is_for_collectors;
    uint64_t *mapping_ids; /* of each module */
    ecoprof *scratch;      /* interns the strings, and holds the table of samples */
    ZP_ARRAY(uint8_t) pending;
    z_stream gzip;
    FILE *out;
} exporter;

static void compress_pending(exporter *self, int flush) {
    self->gzip.next_in = self->pending.items;
    self->gzip.avail_in = self->pending.count;
    do {
        uint8_t packed[PENDING_BYTES];
        self->gzip.next_out = packed;
        self->gzip.avail_out = sizeof packed;
        deflate(&self->gzip, flush);
        fwrite(packed, 1, sizeof packed - self->gzip.avail_out, self->out);
        self->gzip.next_out = NULL;
    } while (self->gzip.avail_out == 0);
    self->pending.count = 0;
}

static void put(exporter *self, const Zp__Pprof__Profile *piece) {
    ZP_RESERVE(&self->pending, self->pending.count + zp__pprof__profile__get_packed_size(piece));
    self->pending.count +=
        zp__pprof__profile__pack(piece, self->pending.items + self->pending.count);
    if (self->pending.count >= PENDING_BYTES) compress_pending(self, Z_NO_FLUSH);
}

/* Appends `entry`, a variable, to one of the Profile's lists. */
#define PUT(self, list, entry)                                                                     \
    do {                                                                                           \
        Zp__Pprof__Profile piece = ZP__PPROF__PROFILE__INIT;                                       \
        __typeof__(entry) *address = &(entry);                                                     \
        piece.n_##list = 1;                                                                        \
        piece.list = &address;                                                                     \
        put(self, &piece);                                                                         \
    } while (0)

static int64_t intern(exporter *self, const char *text) {
    char *printable = zp_text_printable(text);
    ecoprof_string id = ecoprof_add_string(self->scratch, printable);
    free(printable);
    return id;
}

static int64_t intern_own(exporter *self, ecoprof_string id) {
    return id ? intern(self, ecoprof_text(self->selection->profile, id)) : 0;
}

static Zp__Pprof__Quantity quantity_of(exporter *self, const zp_sample_type *type) {
    static const char *const units[] = {[ZP_UNIT_COUNT] = "count",
                                        [ZP_UNIT_BYTES] = "bytes",
                                        [ZP_UNIT_NANOSECONDS] = "nanoseconds"};
    Zp__Pprof__Quantity quantity = ZP__PPROF__QUANTITY__INIT;
    quantity.name = intern(self, type->name);
    quantity.unit = intern(self, units[type->unit]);
    return quantity;
}

/* Collectors take a profile with a duration for what happened in that time. One without is a
 * running total, and they subtract those by the times at which they were read. */
static void set_times(const exporter *self, Zp__Pprof__Profile *head) {
    const ecoprof *profile = self->selection->profile;
    const int64_t *window_start_ns = ecoprof_find_fact(profile, ZP_FACT_WINDOW_START);
    head->start_unix_ns = (int64_t)profile->run.start_unix_ns;
    if (window_start_ns) head->start_unix_ns += *window_start_ns;
    if (window_start_ns || self->kind->is_timed)
        head->duration_ns = (int64_t)profile->run.wall_ns;
    else
        head->start_unix_ns += (int64_t)profile->run.wall_ns;
}

static void put_run(exporter *self) {
    const zp_pprof_kind *kind = self->kind;
    const ecoprof *profile = self->selection->profile;
    Zp__Pprof__Profile head = ZP__PPROF__PROFILE__INIT;
    for (size_t i = 0; i < kind->type_count; i++) {
        Zp__Pprof__Quantity quantity = quantity_of(self, &kind->types[i]);
        PUT(self, quantities, quantity);
        if (i == kind->default_type) head.default_quantity = quantity.name;
    }
    zp_warnings warnings = zp_warnings_of(self->selection);
    char *note = zp_estimates_describe(profile);
    if (note) ZP_PUSH(&warnings, note);
    ecoprof_error missing;
    if (self->is_for_collectors && !zp_metric_require(profile, kind->period->metric, &missing))
        ZP_PUSH(&warnings, zp_format("%s", missing.message));
    Zp__Pprof__Quantity period = quantity_of(self, kind->period);
    set_times(self, &head);
    head.period_quantity = &period;
    head.period = kind->period->metric == ZP_METRIC_CPU ? (int64_t)profile->run.period_ns : 1;
    zp_estimates estimates = zp_estimates_of(profile);
    if (estimates.of_metric[kind->period->metric] && estimates.sample_bytes)
        head.period = estimates.sample_bytes;
    head.n_comments = warnings.count;
    head.comments = zp_allocate(warnings.count, sizeof *head.comments);
    for (size_t i = 0; i < warnings.count; i++) head.comments[i] = intern(self, warnings.items[i]);
    put(self, &head);
    free(head.comments);
    zp_strings_free(&warnings);
}

static void put_mapping(exporter *self, ecoprof_id id, uint64_t mapping_id) {
    const ecoprof_module *module = &self->selection->profile->modules.items[id];
    Zp__Pprof__Mapping mapping = ZP__PPROF__MAPPING__INIT;
    mapping.id = self->mapping_ids[id] = mapping_id;
    mapping.path = intern_own(self, module->path);
    mapping.build_id = intern_own(self, module->build_id);
    /* Without these, pprof looks for the binary and replaces the names. */
    mapping.has_functions = mapping.has_files = mapping.has_lines = true;
    mapping.has_inlined_frames = true;
    PUT(self, mappings, mapping);
}

/* The first mapping is taken for the program. */
static void put_mappings(exporter *self) {
    const ecoprof *profile = self->selection->profile;
    const char *program = ecoprof_text(profile, profile->run.program);
    uint64_t count = 0;
    for (int others = 0; others <= 1; others++) {
        for (ecoprof_id id = profile->modules.count; id-- > 0;) {
            const char *path = ecoprof_text(profile, profile->modules.items[id].path);
            if ((strcmp(zp_base_name(path), program) != 0) == others)
                put_mapping(self, id, ++count);
        }
    }
}

static void put_functions(exporter *self) {
    const ecoprof *profile = self->selection->profile;
    for (ecoprof_id id = 0; id < profile->functions.count; id++) {
        const ecoprof_function *own = &profile->functions.items[id];
        Zp__Pprof__Function function = ZP__PPROF__FUNCTION__INIT;
        function.id = id + 1;
        function.name = intern(self, self->contents.names[id]);
        function.linkage_name = intern_own(self, own->linkage_name);
        function.file = intern_own(self, own->file);
        function.line = own->line;
        PUT(self, functions, function);
    }
}

/* Pyroscope's collector matches the stacks of two scrapes by their addresses alone. A profile keeps
 * none, so a frame gets a hash of what it names, which is the same in every reading. */
static uint64_t address_of(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    const uint64_t identity[] = {
        zp_hash_text(ecoprof_text(profile, profile->modules.items[function->module].path)),
        zp_hash_text(ecoprof_text(profile, function->name)),
        zp_hash_text(ecoprof_text(profile, function->linkage_name)),
        zp_hash_text(ecoprof_text(profile, frame->file)),
        frame->line,
        frame->column,
    };
    return zp_hash_bytes(identity, sizeof identity) >> 1;
}

static void put_locations(exporter *self) {
    const ecoprof *profile = self->selection->profile;
    for (ecoprof_id id = 0; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        const ecoprof_function *function = &profile->functions.items[frame->function];
        Zp__Pprof__Line line = ZP__PPROF__LINE__INIT, *lines = &line;
        line.function = frame->function + 1;
        /* A line there is always in its function's file. */
        line.line = frame->file == function->file ? frame->line : 0;
        line.column = frame->file == function->file ? frame->column : 0;
        Zp__Pprof__Location location = ZP__PPROF__LOCATION__INIT;
        location.id = id + 1;
        location.mapping = self->mapping_ids[function->module];
        if (self->is_for_collectors) location.address = address_of(profile, frame);
        location.n_lines = 1;
        location.lines = &lines;
        PUT(self, locations, location);
    }
}

/* Adds all the metrics of one table, of which `metrics[first]` is the first. */
static void gather_table(exporter *self, ecoprof_table *samples, const zp_metric_rows *metrics,
                         size_t first) {
    const zp_metric_rows *rows = &metrics[first];
    const int64_t *types = ecoprof_find_column(rows->table, "type", ECOPROF_STRING);
    const ecoprof_thread *threads = self->selection->profile->threads.items;
    for (size_t row = 0; row < rows->row_count; row++) {
        if (!zp_selection_keeps(self->selection, rows, row)) continue;
        int64_t values[ECOPROF_MAX_COLUMNS] = {
            [STACK] = self->selection->shown[rows->stacks[row]],
            [THREAD] = rows->threads ? threads[rows->threads[row]].name : 0,
            [ROUTE] = rows->routes ? rows->routes[row] : 0,
            [TYPE] = types ? types[row] : 0,
        };
        for (size_t i = first; i < self->kind->type_count; i++)
            if (metrics[i].table == rows->table) values[KEY_COUNT + i] = metrics[i].amounts[row];
        ecoprof_sum_row(samples, values);
    }
}

static const ecoprof_table *gather_samples(exporter *self) {
    ecoprof_column columns[ECOPROF_MAX_COLUMNS] = {{"stack", ECOPROF_NUMBER, NULL},
                                                   {"thread", ECOPROF_NUMBER, NULL},
                                                   {"route", ECOPROF_NUMBER, NULL},
                                                   {"type", ECOPROF_NUMBER, NULL}};
    size_t count = self->kind->type_count;
    zp_metric_rows metrics[ZP_METRIC_COUNT];
    for (size_t i = 0; i < count; i++) {
        const zp_sample_type *type = &self->kind->types[i];
        metrics[i] = zp_metric_rows_in(self->selection->profile, type->metric);
        if (type->column)
            metrics[i].amounts =
                ecoprof_find_column(metrics[i].table, type->column, ECOPROF_AMOUNT);
        if (!metrics[i].amounts) metrics[i] = (zp_metric_rows){0};
        columns[KEY_COUNT + i].name = type->name;
    }
    ecoprof_table *samples = ecoprof_add_table(self->scratch, "all", columns, KEY_COUNT + count);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (metrics[first].table != metrics[i].table) first++;
        if (first == i) gather_table(self, samples, metrics, first);
    }
    return samples;
}

/* `locations` has room for the deepest stack. */
static void put_sample(exporter *self, const ecoprof_table *samples, size_t row,
                       uint64_t *locations) {
    const ecoprof_stack *stacks = self->selection->profile->stacks.items;
    Zp__Pprof__Label labels[KEY_COUNT], *addresses[KEY_COUNT];
    int64_t values[ZP_METRIC_COUNT];
    Zp__Pprof__Sample sample = ZP__PPROF__SAMPLE__INIT;
    sample.locations = locations;
    sample.values = values;
    sample.labels = addresses;
    ecoprof_id stack = samples->columns[STACK].values[row];
    do {
        locations[sample.n_locations++] = stacks[stack].frame + 1;
        stack = self->selection->shown[stacks[stack].parent];
    } while (stack);
    for (size_t i = KEY_COUNT; i < samples->column_count; i++)
        values[sample.n_values++] = samples->columns[i].values[row];
    for (size_t i = THREAD; i < KEY_COUNT; i++) {
        if (!samples->columns[i].values[row]) continue;
        zp__pprof__label__init(&labels[i]);
        labels[i].key = ecoprof_add_string(self->scratch, samples->columns[i].name);
        labels[i].text = intern_own(self, samples->columns[i].values[row]);
        addresses[sample.n_labels++] = &labels[i];
    }
    PUT(self, samples, sample);
}

static void put_samples(exporter *self) {
    const ecoprof_table *samples = gather_samples(self);
    uint64_t *locations = zp_allocate(ECOPROF_MAX_STACK_DEPTH, sizeof *locations);
    for (size_t row = 0; row < samples->row_count; row++) put_sample(self, samples, row, locations);
    free(locations);
}

static void put_strings(exporter *self) {
    Zp__Pprof__Profile piece = ZP__PPROF__PROFILE__INIT;
    piece.n_strings = self->scratch->strings.count;
    piece.strings = (char **)self->scratch->strings.items;
    put(self, &piece);
}

static void *allocate_for_zlib(void *context, unsigned count, unsigned item_bytes) {
    (void)context;
    return zp_allocate(count, item_bytes);
}

static void free_for_zlib(void *context, void *memory) {
    (void)context;
    free(memory);
}

/* `self` has its selection, contents, kind and file. */
static void write_and_free(exporter self) {
    self.scratch = ecoprof_create();
    self.mapping_ids = zp_allocate(self.selection->profile->modules.count, sizeof(uint64_t));
    self.gzip = (z_stream){.zalloc = allocate_for_zlib, .zfree = free_for_zlib};
    deflateInit2(&self.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    put_run(&self);
    put_mappings(&self);
    put_functions(&self);
    put_locations(&self);
    put_samples(&self);
    put_strings(&self);
    compress_pending(&self, Z_FINISH);
    deflateEnd(&self.gzip);
    free(self.pending.items);
    free(self.mapping_ids);
    ecoprof_free(self.scratch);
    zp_export_contents_free(&self.contents);
}

/* pprof's options and its users' dashboards know some metrics by the names that Go gives them. */
static zp_sample_type sample_type_of(zp_metric metric) {
    static const char *const known_names[ZP_METRIC_COUNT] = {
        [ZP_METRIC_TIME] = "wall",
        [ZP_METRIC_WAIT] = "delay",
        [ZP_METRIC_ALLOCS] = "alloc_objects",
        [ZP_METRIC_ALLOC_BYTES] = "alloc_space",
        [ZP_METRIC_LIVE_BLOCKS] = "inuse_objects",
        [ZP_METRIC_LIVE_BYTES] = "inuse_space",
    };
    const char *name = known_names[metric] ? known_names[metric] : zp_metrics[metric].name;
    return (zp_sample_type){name, zp_metrics[metric].unit, metric, NULL};
}

void zp_pprof_write(const zp_selection *selection, FILE *out) {
    zp_export_contents contents = zp_export_contents_of(selection);
    zp_sample_type types[ZP_METRIC_COUNT], cpu = sample_type_of(ZP_METRIC_CPU);
    size_t count = contents.metric_count;
    /* Readers that ignore the default show the last type, so the metrics go in reverse. */
    for (size_t i = 0; i < count; i++) types[i] = sample_type_of(contents.metrics[count - 1 - i]);
    zp_pprof_kind all = {.types = types,
                         .type_count = count,
                         .default_type = count - 1,
                         .period = &cpu,
                         .is_timed = true};
    write_and_free((exporter){selection, contents, &all, .out = out});
}

void zp_pprof_write_kind(const zp_selection *selection, const zp_pprof_kind *kind, FILE *out) {
    write_and_free((exporter){selection, zp_export_contents_of(selection), kind,
                              .is_for_collectors = true, .out = out});
}
