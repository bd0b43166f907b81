#include "features/spans/own_spans.h"

#include "base/memory.h"
#include "core/record/recording.h"
#include "features/redaction/route.h"
#include "features/redaction/sql.h"

#include <string.h>

#define DEPTH_LIMIT 16384
#define NAME_LIMIT 512

/* What ends a span: one of these, or the address of a variable. */
#define KEY_UNSCOPED 0
#define KEY_OF_CALL(depth) (~(uintptr_t)(depth))

typedef struct {
    uintptr_t key;
    bool is_running; /* false for a wrong category, whose end must still find it */
    zp_span span;
} own_span;

typedef struct {
    own_span *spans; /* it stays with the slot */
    uint32_t count, excess_count;
} span_stack;

static zp_thread_part part;

static span_stack *stack_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_own_spans_start(void) {
    return zp_thread_add_part(&part, sizeof(span_stack));
}

void zp_own_spans_enrol(zp_thread *thread) {
    stack_of(thread)->count = stack_of(thread)->excess_count = 0;
}

static own_span *push(zp_thread *thread, uintptr_t key) {
    span_stack *stack = stack_of(thread);
    if (!stack->spans)
        stack->spans = zp_memory_map(DEPTH_LIMIT * sizeof(own_span), ZP_WIPED_ON_FORK);
    if (!stack->spans || stack->count == DEPTH_LIMIT) {
        stack->excess_count += key == KEY_UNSCOPED;
        zp_count_loss(ZP_LOSS_SPANS_TOO_DEEP);
        return NULL;
    }
    own_span *pushed = &stack->spans[stack->count++];
    atomic_signal_fence(memory_order_seq_cst);
    *pushed = (own_span){.key = key};
    return pushed;
}

static void remove_at(zp_thread *thread, uint32_t index) {
    span_stack *stack = stack_of(thread);
    own_span *gone = &stack->spans[index];
    if (gone->is_running) zp_span_end(thread, &gone->span);
    memmove(gone, gone + 1, (stack->count - index - 1) * sizeof *gone);
    atomic_signal_fence(memory_order_seq_cst);
    stack->count--;
}

static void end(zp_thread *thread, uintptr_t key) {
    uint32_t index = stack_of(thread)->count;
    while (index && stack_of(thread)->spans[index - 1].key != key) index--;
    if (index) remove_at(thread, index - 1);
}

static void describe(own_span *own, zp_span_category category, const char *name) {
    own->span.category = category;
    own->span.name = name ? zp_span_name(category, name, strnlen(name, NAME_LIMIT)) : 0;
    own->is_running = true;
}

void zp_own_span_begin(zprof_category asked, const char *name, const void *scope) {
    int category = (int)asked;
    zp_thread *thread = zp_thread_recording();
    own_span *own = thread ? push(thread, (uintptr_t)scope) : NULL;
    if (!own) return;
    if (category < 0 || category >= ZP_SPAN_CATEGORY_COUNT) {
        zp_count_loss(ZP_LOSS_SPANS_MISPLACED);
        return;
    }
    char redacted[NAME_LIMIT];
    zp_text text = ZP_TEXT(redacted);
    if (category == ZP_SPAN_QUERY && name) {
        zp_sql_redact(name, ZP_SQL_SQLITE, &text);
        name = redacted;
    } else if (category == ZP_SPAN_REQUEST && name && zp_route_from_name(name, &text)) {
        name = redacted;
    }
    describe(own, category, name);
    zp_span_begin(thread, &own->span);
}

void zp_own_span_end(const void *scope) {
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) return;
    if (!scope && stack_of(thread)->excess_count)
        stack_of(thread)->excess_count--;
    else
        end(thread, (uintptr_t)scope);
}

void zp_own_span_enter_call(zp_thread *thread, const zp_call_function *function, uint32_t depth,
                            bool resumes) {
    own_span *own = push(thread, KEY_OF_CALL(depth));
    if (!own) return;
    describe(own, function->flags >> ZP_CALL_FUNCTION_CATEGORY_SHIFT, zp_call_name(function));
    own->span.was_entered = resumes;
    if (!resumes) zp_span_open(thread, &own->span);
    zp_span_enter(thread, &own->span);
}

void zp_own_span_exit_call(zp_thread *thread, uint32_t depth) {
    end(thread, KEY_OF_CALL(depth));
}

void zp_own_spans_unwind_to(uintptr_t stack_pointer) {
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) return;
    /* A variable below this frame is on another fiber's stack, or in a coroutine's frame. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    for (uint32_t index = stack_of(thread)->count; index--;) {
        uintptr_t key = stack_of(thread)->spans[index].key;
        if (key > here && key < stack_pointer) remove_at(thread, index);
    }
}

void zp_own_spans_end_thread(zp_thread *thread) {
    while (stack_of(thread)->count) remove_at(thread, stack_of(thread)->count - 1);
}
