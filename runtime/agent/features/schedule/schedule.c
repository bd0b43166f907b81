#include "features/schedule/schedule.h"

#include "abi/schedule.h"
#include "base/now.h"
#include "base/text.h"
#include "core/record/recording.h"

/* A program may start threads by the million. Of those that are not listed, only one that has lived
 * this long is worth the cost of /proc. */
#define BRIEF_LIFE_NS (10 * ZP_NS_PER_MS)

typedef struct {
    zp_schedule_record *record; /* of the slot's thread, or of its last one */
    uint64_t created_ns, earlier_ready_ns;
    _Atomic bool is_reading;
} thread_schedule;

static zp_thread_part part;
static zp_cores_record *cores;

static thread_schedule *schedule_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_schedule_start(void) {
    return zp_thread_add_part(&part, sizeof(thread_schedule));
}

void zp_schedule_open(void) {
    cores = zp_record_new(sizeof *cores);
    if (cores) zp_record_publish(ZP_LIST_CORES, &cores->record);
}

/* The file has the time spent running, the time spent ready, and a count of turns on a core, which
 * is 0 if the kernel keeps none of them. */
static uint64_t read_ready_ns(uint32_t tid) {
    char text[96];
    zp_read_task_file(tid, "schedstat", text, sizeof text);
    const char *cursor = text;
    zp_parse_number(&cursor, 10);
    if (*cursor++ != ' ') return ZP_NOT_TOLD;
    uint64_t ready_ns = zp_parse_number(&cursor, 10);
    return *cursor++ == ' ' && zp_parse_number(&cursor, 10) ? ready_ns : ZP_NOT_TOLD;
}

static void note_cores(uint32_t tid) {
    uint64_t mask[ZP_CORE_MASK_WORDS] = {0};
    if (!cores || zp_syscall(SYS_sched_getaffinity, tid, sizeof mask, mask) < 0) return;
    for (size_t i = 0; i < ZP_CORE_MASK_WORDS; i++)
        if (mask[i] & ~cores->mask[i]) cores->mask[i] |= mask[i];
}

/* A new thread waits for a core from the moment that it is created. */
void zp_schedule_enrol(zp_thread *thread) {
    schedule_of(thread)->created_ns = zp_now_ns();
}

void zp_schedule_begin_thread(zp_thread *thread) {
    thread_schedule *own = schedule_of(thread);
    zp_schedule_record *record = own->record;
    if (record) record->read_ns = 0; /* the slot's last thread may have gone unseen */
    bool is_reused = record && record->thread == thread->entry;
    if (!is_reused) record = zp_record_new(sizeof *record);
    own->record = NULL;
    if (!record) return;
    /* The counts of a thread that no hook saw start hold what it did before. */
    bool is_new = thread->start.function;
    record->thread = thread->entry;
    record->tid = thread->tid;
    record->ready_ns = is_new ? 0 : read_ready_ns(thread->tid);
    record->running_ns = is_new ? 0 : zp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    record->read_ns = record->start_ns = is_new ? own->created_ns : zp_now_ns();
    if (!is_reused) zp_record_publish(ZP_LIST_SCHEDULE, &record->record);
    own->earlier_ready_ns = record->life.ready_ns;
    own->record = record;
}

static void advance(zp_schedule_record *record, bool is_last) {
    bool is_asked =
        record->thread < ZP_THREADS_LISTED || zp_now_ns() - record->start_ns >= BRIEF_LIFE_NS;
    if (!is_asked && !is_last) return;
    if (is_asked) note_cores(record->tid);
    zp_schedule_reading now = {.ready_ns = is_asked ? read_ready_ns(record->tid) : ZP_NOT_TOLD};
    now.running_ns = zp_clock_ns(ZP_CLOCK_OF_THREAD(record->tid));
    now.time_ns = zp_now_ns();
    if (now.running_ns) zp_schedule_advance(record, now);
}

/* The end of the process may come to a thread that is reading for itself. */
static void take_reading(const zp_thread *thread, bool is_last) {
    thread_schedule *own = schedule_of(thread);
    zp_schedule_record *record = own->record;
    if (!record || atomic_exchange(&own->is_reading, true)) return;
    if (record->read_ns) advance(record, is_last);
    if (is_last) record->read_ns = 0;
    own->is_reading = false;
}

void zp_schedule_read(zp_thread *thread) {
    take_reading(thread, false);
}

void zp_schedule_retire_thread(zp_thread *thread) {
    take_reading(thread, true);
}

void zp_schedule_close(zp_ending ending) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread) take_reading(thread, ending != ZP_ENDING_EXEC);
    }
}

uint64_t zp_schedule_ready_ns(const zp_thread *thread) {
    const thread_schedule *own = schedule_of(thread);
    return own->record ? own->record->life.ready_ns - own->earlier_ready_ns : 0;
}
