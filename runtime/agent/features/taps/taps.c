/* Taps are numbered, so a set of them is a word. Each function's set is worked out once. */
#include "features/taps/taps.h"

#include "base/memory.h"
#include "base/now.h"
#include "base/text.h"
#include "core/process/pause.h"
#include "core/record/names.h"
#include "features/calls/functions.h"
#include "features/calls/position.h"
#include "features/taps/glob.h"

#include <errno.h>

#define TAP_LIMIT 56
#define END_LIMIT 256
#define GLOB_LIMIT 256
#define DEPTH_LIMIT 65536
#define SERIAL_BITS 40
#define PATIENCE_NS ZP_NS_PER_S

#define SET_MASK ((UINT64_C(1) << TAP_LIMIT) - 1)

typedef struct {
    char glob[GLOB_LIMIT]; /* a copy, since its library may be closed */
    zprof_tap_function *on_enter, *on_exit;
    void (*file)(void);
} tap;

typedef struct {
    uint64_t key, taps;
    zprof_event event;
} tapped_event;

static tap taps[TAP_LIMIT];
static _Atomic uint32_t tap_count; /* constructors add them, one at a time */
static _Atomic uint64_t active_taps, matched_taps;
static struct { void (*run)(void), (*file)(void); } ends[END_LIMIT];
static uint32_t end_count;

/* For each function: how many taps have been tried on it, and below that those that match. */
static _Atomic uint64_t *function_sets;
static bool has_call_probes;

typedef struct {
    tapped_event *tapped; /* it stays with the slot */
    uint32_t tapped_count, span_depth;
    uint64_t serial;
    _Atomic bool is_tapping;
    bool is_in_user_code;
} thread_taps;

static zp_thread_part part;

static thread_taps *taps_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_taps_start(void) {
    return zp_thread_add_part(&part, sizeof(thread_taps));
}

void zp_taps_enrol(zp_thread *thread) {
    thread_taps *own = taps_of(thread);
    *own = (thread_taps){.tapped = own->tapped};
}

void zp_taps_note_call_probes(void) {
    has_call_probes = true;
}

void zp_taps_add(const char *glob, zprof_tap_function *on_enter, zprof_tap_function *on_exit,
                 void (*file)(void)) {
    if (!zp_thread_recording()) return;
    if (!function_sets)
        function_sets =
            zp_memory_map(ZP_CALL_FUNCTION_LIMIT * sizeof *function_sets, ZP_KEPT_ON_FORK);
    uint32_t number = tap_count;
    if (!function_sets || number == TAP_LIMIT || !glob || strlen(glob) >= GLOB_LIMIT) {
        zp_record_note("a ZPROF_TAP was left out: there may be 56, each with a glob of up to 255 "
                       "bytes");
        return;
    }
    taps[number] = (tap){.on_enter = on_enter, .on_exit = on_exit, .file = file};
    memcpy(taps[number].glob, glob, strlen(glob));
    tap_count = number + 1;
    active_taps |= UINT64_C(1) << number;
}

/* What the user's code must not change, or be disturbed by. */
typedef struct {
    thread_taps *own; /* NULL if the thread has no slot */
    zp_call_stack *stack;
    bool was_busy, was_in_user_code;
    int host_errno;
} shelter;

static shelter begin_user_code(const zp_thread *thread) {
    shelter saved = {thread ? taps_of(thread) : NULL, zp_calls_own_stack(), .host_errno = errno};
    if (saved.stack) {
        saved.was_busy = saved.stack->is_busy;
        saved.stack->is_busy = true;
    }
    if (saved.own) {
        saved.was_in_user_code = saved.own->is_in_user_code;
        saved.own->is_in_user_code = true;
    }
    return saved;
}

static void end_user_code(shelter saved) {
    if (saved.own) saved.own->is_in_user_code = saved.was_in_user_code;
    if (saved.stack) saved.stack->is_busy = saved.was_busy;
    errno = saved.host_errno;
}

static void run_sheltered(void (*function)(void)) {
    if (has_call_probes) zp_calls_take_tree();
    shelter saved = begin_user_code(zp_thread_recording());
    function();
    end_user_code(saved);
}

void zp_taps_on_start(void (*start)(void)) {
    if (start) run_sheltered(start);
}

void zp_taps_on_end(void (*end)(void), void (*file)(void)) {
    if (!end || !zp_thread_recording()) return;
    if (end_count == END_LIMIT) {
        zp_record_note("a ZPROF_ON_END was left out: there may be 256");
        return;
    }
    ends[end_count].run = end;
    ends[end_count++].file = file;
}

/* Exits go in the reverse order, so that taps nest as their events do. */
static void deliver(zp_thread *thread, const zprof_event *event, uint64_t set, bool exits) {
    shelter saved = begin_user_code(thread);
    /* With zp_taps_end_file: either that waits for this, or this sees that the tap has gone. */
    taps_of(thread)->is_tapping = true;
    for (set &= active_taps; set;) {
        int number = exits ? 63 - __builtin_clzll(set) : __builtin_ctzll(set);
        set &= ~(UINT64_C(1) << number);
        zprof_tap_function *function = exits ? taps[number].on_exit : taps[number].on_enter;
        if (function) function(event);
    }
    atomic_store_explicit(&taps_of(thread)->is_tapping, false, memory_order_release);
    end_user_code(saved);
}

static uint64_t elapsed_ns(void) {
    return zp_now_ns() - zp_recording.header->start_monotonic_ns;
}

static void enter(zp_thread *thread, uint64_t key, uint64_t set, zprof_event event) {
    thread_taps *own = taps_of(thread);
    if (!(set & active_taps)) return;
    if (set & ~matched_taps) matched_taps |= set;
    if (!own->tapped)
        own->tapped = zp_memory_map(DEPTH_LIMIT * sizeof(tapped_event), ZP_WIPED_ON_FORK);
    if (!own->tapped || own->tapped_count == DEPTH_LIMIT) {
        zp_count_loss(ZP_LOSS_TAPS_TOO_DEEP);
        return;
    }
    event.id = (uint64_t)thread->number << SERIAL_BITS | ++own->serial;
    event.thread = thread->number;
    event.depth += own->span_depth;
    event.start = elapsed_ns();
    tapped_event *open = &own->tapped[own->tapped_count++];
    atomic_signal_fence(memory_order_seq_cst);
    *open = (tapped_event){key, set, event};
    deliver(thread, &event, set, false);
}

static void deliver_exit(zp_thread *thread, zprof_event event, uint64_t set) {
    event.end = elapsed_ns();
    event.duration = event.end - event.start;
    deliver(thread, &event, set, true);
}

static void leave(zp_thread *thread, uint64_t key) {
    thread_taps *own = taps_of(thread);
    uint32_t index = own->is_in_user_code ? 0 : own->tapped_count;
    while (index && own->tapped[index - 1].key != key) index--;
    if (!index) return;
    tapped_event gone = own->tapped[index - 1];
    memmove(&own->tapped[index - 1], &own->tapped[index],
            (own->tapped_count - index) * sizeof gone);
    atomic_signal_fence(memory_order_seq_cst);
    own->tapped_count--;
    deliver_exit(thread, gone.event, gone.taps);
}

bool zp_taps_may_want_call(uint32_t function) {
    uint64_t count = atomic_load_explicit(&tap_count, memory_order_acquire);
    return count && function_sets[function] != count << TAP_LIMIT;
}

static bool names_function(const char *glob, const zp_call_function *function) {
    return zp_glob_matches_tail(glob, zp_call_name(function), ':') ||
           (zp_after_prefix(glob, "_Z") && zp_glob_matches(glob, function->text)) ||
           ((strchr(glob, '/') || strchr(glob, '.')) &&
            zp_glob_matches_tail(glob, zp_call_file(function), '/'));
}

static uint64_t taps_of_function(uint32_t function) {
    uint64_t known = function_sets[function], set = known & SET_MASK, count = tap_count;
    for (uint64_t number = known >> TAP_LIMIT; number < count; number++)
        set |= (uint64_t)names_function(taps[number].glob, zp_call_function_at(function)) << number;
    if (known >> TAP_LIMIT != count) function_sets[function] = count << TAP_LIMIT | set;
    return set;
}

static uint64_t key_of_call(uint32_t function, uint32_t depth) {
    return (uint64_t)depth << 32 | ZP_LABEL(ZP_TRACE_CALL, function);
}

void zp_taps_enter_call(zp_thread *thread, uint32_t function, uint32_t depth) {
    uint64_t set = taps_of_function(function);
    if (taps_of(thread)->is_in_user_code || zp_is_paused()) return;
    const char *name = zp_call_name(zp_call_function_at(function));
    enter(thread, key_of_call(function, depth), set,
          (zprof_event){.name = name, .category = ZPROF_CALL, .depth = depth});
}

void zp_taps_exit_call(zp_thread *thread, uint32_t function, uint32_t depth) {
    leave(thread, key_of_call(function, depth));
}

static void tap_span(zp_thread *thread, uint32_t label, uint16_t name_id) {
    if (taps_of(thread)->is_in_user_code || zp_is_paused()) return;
    zp_span_category category = ZP_LABEL_CATEGORY(label);
    const zp_name_record *record = name_id ? zp_at_offset(zp_recording.names[name_id]) : NULL;
    const char *name = record ? record->text : zp_span_category_word(category);
    uint64_t set = 0;
    for (uint32_t number = 0; number < tap_count; number++)
        set |= (uint64_t)zp_glob_matches(taps[number].glob, name) << number;
    const zp_call_stack *stack = has_call_probes ? zp_calls_own_stack() : NULL;
    enter(thread, label, set,
          (zprof_event){.name = name,
                        .category = (zprof_category)category,
                        .depth = stack ? stack->depth : 0});
}

void zp_taps_enter_span(zp_thread *thread, uint32_t label, uint16_t name) {
    if (atomic_load_explicit(&active_taps, memory_order_relaxed)) tap_span(thread, label, name);
    taps_of(thread)->span_depth++;
}

void zp_taps_exit_span(zp_thread *thread, uint32_t label) {
    thread_taps *own = taps_of(thread);
    if (own->span_depth) own->span_depth--;
    if (own->tapped_count) leave(thread, label);
}

static void warn_of_idle(const tap *idle) {
    char warning[GLOB_LIMIT + 128];
    zp_text text = ZP_TEXT(warning);
    zp_text_add(&text, "ZPROF_TAP(\"");
    zp_text_add(&text, idle->glob);
    zp_text_add(&text, has_call_probes ? "\") matched no call and no span; check its spelling"
                                       : "\") matched no span; to tap calls, build with "
                                         "--profile-calls");
    zp_record_note(warning);
}

static void wait_for_running_taps(void) {
    uint64_t end_ns = zp_now_ns() + PATIENCE_NS;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        while (thread && thread != zp_self && taps_of(thread)->is_tapping && zp_now_ns() < end_ns)
            zp_syscall(SYS_sched_yield);
    }
}

/* The thread may be inside calls that will never return, as after exit(). */
static void retire(zp_thread *thread, uint64_t set) {
    const thread_taps *own = thread ? taps_of(thread) : NULL;
    for (uint32_t index = own && !own->is_in_user_code ? own->tapped_count : 0; index--;)
        deliver_exit(thread, own->tapped[index].event, own->tapped[index].taps & set);
    active_taps &= ~set;
    wait_for_running_taps();
}

void zp_taps_end_file(void (*file)(void)) {
    zp_thread *thread = zp_self && zp_self->is_recording ? zp_self : NULL;
    uint64_t set = 0;
    for (uint32_t number = 0; number < tap_count; number++) {
        if (taps[number].file != file || !(active_taps >> number & 1)) continue;
        set |= UINT64_C(1) << number;
        if (thread && !(matched_taps >> number & 1)) warn_of_idle(&taps[number]);
    }
    if (set) retire(thread, set);
    for (uint32_t index = end_count; index--;) {
        if (ends[index].file != file) continue;
        ends[index].file = NULL;
        run_sheltered(ends[index].run);
    }
}
