#include "features/probes/probes.h"

#include "base/settings.h"
#include "core/process/linkage.h"
#include "core/record/names.h"
#include "features/calls/observer.h"
#include "features/calls/position.h"
#include "features/calls/routines.h"
#include "features/heap/heap.h"
#include "features/probes/watchers.h"
#include "features/timeline/timeline.h"

#include <link.h>
#include <string.h>

static enum { TIME_MEASURED, TIME_SAMPLED, TIME_UNKNOWN } call_time;

void zp_probes_read_settings(void) {
    const char *setting = zp_setting("CALL_TIME");
    if (setting && *setting && strcmp(setting, "measured") != 0)
        call_time = strcmp(setting, "sampled") == 0 ? TIME_SAMPLED : TIME_UNKNOWN;
    /* A timeline that was asked for order alone should read no clock. */
    if (!(setting && *setting) && zp_timeline_wants_calls() && !zp_timeline.has_timestamps)
        call_time = TIME_SAMPLED;
}

static void record_build_note(const Elf64_Nhdr *note) {
    zp_build_note_record *record = zp_record_new(sizeof *record + note->n_descsz + 1);
    if (!record) return;
    record->type = note->n_type;
    memcpy(record->text, zp_note_text(note), note->n_descsz);
    zp_record_publish(ZP_LIST_BUILD_NOTES, &record->record);
}

typedef struct {
    uintptr_t inside;
    zp_binary_probes own, everywhere;
} binary_search;

static bool holds_address(const struct dl_phdr_info *binary, uintptr_t address) {
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - binary->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static void heed_note(zp_binary_probes *probes, const Elf64_Nhdr *note) {
    probes->has_call_probes |= note->n_type == ZP_NOTE_CALLS;
    probes->has_span_probes |= note->n_type == ZP_NOTE_SPAN_PROBES;
    probes->has_taps |= note->n_type == ZP_NOTE_TAPS;
    probes->has_scoped_spans |= note->n_type == ZP_NOTE_SCOPED_SPANS;
    probes->has_prefixed_allocator |= note->n_type == ZP_NOTE_PREFIXED_ALLOCATOR;
}

static int read_build_notes(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    binary_search *search = context;
    bool is_own = holds_address(binary, search->inside);
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        if (binary->dlpi_phdr[i].p_type != PT_NOTE) continue;
        size_t offset = 0;
        for (const Elf64_Nhdr *note;
             (note = zp_note_next(&binary->dlpi_phdr[i], binary->dlpi_addr, &offset));) {
            heed_note(&search->everywhere, note);
            if (!is_own) continue;
            heed_note(&search->own, note);
            if (note->n_type != ZP_NOTE_PROFILED) record_build_note(note);
        }
    }
    return 0;
}

/* Binaries attach one at a time, under the loader's lock. */
static bool start_once(bool may_time) {
    static enum { UNTRIED, STARTED, FAILED } state;
    if (state != UNTRIED) return state == STARTED;
    zp_probes_measure_registers();
    state = zp_call_positions_start(may_time && call_time != TIME_SAMPLED) ? STARTED : FAILED;
    if (state == FAILED)
        zp_record_note("there was no memory to count calls; raise the address-space limit "
                       "(ulimit -v)");
    if (call_time == TIME_UNKNOWN)
        zp_record_note("ZPROF_CALL_TIME is neither 'measured' nor 'sampled', so it was ignored");
    return state == STARTED;
}

static void connect_probes(zp_call_probes *probes) {
    if (zp_timeline.has_calls) {
        bool reads_clock = zp_calls_are_timed || zp_timeline.has_timestamps;
        probes->enter = reads_clock ? zp_routine_enter_traced_timed : zp_routine_enter_traced;
        probes->move = reads_clock ? zp_routine_move_traced_timed : zp_routine_move_traced;
        probes->locate = zp_routine_locate_observed;
        return;
    }
    if (zp_calls_observer) {
        probes->enter = zp_routine_enter_observed;
        probes->move = zp_routine_move_observed;
        probes->locate = zp_routine_locate_observed;
        return;
    }
    bool is_timed = zp_calls_are_timed;
    probes->enter = is_timed ? zp_routine_enter_timed : zp_routine_enter;
    probes->move = is_timed ? zp_routine_move_timed : zp_routine_move;
    probes->locate = zp_routine_locate;
    probes->count = zp_routine_count;
    probes->light_thread_offset = (char *)&zp_call_self - (char *)__builtin_thread_pointer();
    if (!is_timed) probes->thread_offset = probes->light_thread_offset;
}

void zp_probes_attach(zp_probe_table *table) {
    binary_search search = {.inside = (uintptr_t)table};
    dl_iterate_phdr(read_build_notes, &search);
    if (search.own.has_prefixed_allocator && !table->call_allocator)
        table->call_allocator = zp_heap_call_if_prefixed;
    bool has_probes = search.own.has_call_probes || search.own.has_span_probes;
    if (has_probes || search.own.has_scoped_spans) zp_linkage_watch_unwinding();
    if (has_probes && !start_once(search.everywhere.has_call_probes)) return;
    zp_watchers_attach(search.own, search.everywhere);
    if (search.own.has_call_probes) zp_calls_show();
    if (has_probes) connect_probes(&table->calls);
}
