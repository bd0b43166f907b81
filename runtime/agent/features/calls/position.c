/* What a probe does when its inline code and the timed routines cannot: find a child that the node
 * has not cached, take over a node of another tree, or add to the tree.
 *
 * Time is charged to the position whenever the position changes, so a function's time needs no
 * exit to be complete. Inclusive time is the sum over a subtree, and the viewer's job. */
#include "features/calls/position.h"

#include "base/memory.h"
#include "core/cells/own_work.h"
#include "core/process/process.h"
#include "core/process/thread.h"
#include "core/record/recording.h"
#include "features/calls/calls.h"
#include "features/calls/functions.h"
#include "features/calls/observer.h"
#include "features/calls/routines.h"
#include "features/calls/timing.h"

/* The tree and the stack pass to the slot's next thread. */
typedef struct {
    zp_call_tree tree;
    zp_call_stack stack;
    bool is_full, has_no_room;
} slot_calls;

static zp_thread_part part;
static atomic_flag *has_setup_record;

bool zp_calls_are_timed;
static bool are_shown;
static zp_call_setup_record calibration;

static zp_call_node nowhere;
static zp_call_clock no_clock;
ZP_THREAD_LOCAL zp_call_thread zp_call_self = {.position = &nowhere, .clock = &no_clock};

/* The calling thread must have a slot. */
static slot_calls *own(void) {
    return zp_part_of(zp_self, part);
}

bool zp_calls_start(void) {
    return zp_thread_add_part(&part, sizeof(slot_calls));
}

void zp_calls_enrol(zp_thread *thread) {
    ((slot_calls *)zp_part_of(thread, part))->has_no_room = false;
    thread->call_clock = NULL;
    thread->is_in_own_work = false;
}

bool zp_call_positions_start(bool is_timed) {
    if (!zp_call_trees_start()) return false;
    has_setup_record = zp_memory_map(sizeof *has_setup_record, ZP_WIPED_ON_FORK);
    zp_calls_are_timed = is_timed;
    if (is_timed) {
        uint64_t mask = zp_block_signals();
        zp_calls_calibrate(&calibration);
        zp_change_signal_mask(SIG_SETMASK, mask);
    }
    return has_setup_record != NULL;
}

/* A fork wipes the slot, and so ends this. */
static bool has_tree(void) {
    return zp_self && own()->tree.clock == zp_call_self.clock;
}

zp_call_stack *zp_calls_own_stack(void) {
    return has_tree() && own()->stack.frames ? &own()->stack : NULL;
}

static void record_setup(void) {
    if (!are_shown || atomic_flag_test_and_set(has_setup_record)) return;
    zp_call_setup_record *setup = zp_record_new(sizeof *setup);
    if (!setup) return;
    zp_record header = setup->record;
    *setup = calibration;
    setup->record = header;
    zp_record_publish(ZP_LIST_CALL_SETUP, &setup->record);
}

void zp_calls_show(void) {
    are_shown = true;
    if (has_tree()) record_setup();
}

static void take_tree(void) {
    zp_thread *thread = zp_thread_recording();
    if (!thread) return;
    record_setup();
    slot_calls *calls = own();
    bool fits = calls->tree.clock && calls->tree.thread == thread->entry;
    if (!fits && !zp_call_tree_plant(&calls->tree, thread->entry)) {
        calls->has_no_room = true;
        zp_count_loss(ZP_LOSS_THREADS_UNRECORDED);
        return;
    }
    if (zp_calls_observer && !calls->stack.frames)
        calls->stack.frames =
            zp_memory_map(ZP_OBSERVED_DEPTH_LIMIT * sizeof(zp_observed_frame), ZP_WIPED_ON_FORK);
    calls->stack.depth = 0;
    zp_call_node *position = zp_call_add_twin(&calls->tree, zp_call_self.position);
    zp_call_self = (zp_call_thread){position, calls->tree.salt, calls->tree.clock};
    if (!zp_calls_are_timed) return;
    *calls->tree.clock = (zp_call_clock){zp_read_ticks(), (uintptr_t)position->counters};
    thread->call_clock = calls->tree.clock;
}

/* Asks for the thread's own node for `node`, and for its child if there is a `function`. */
typedef struct {
    zp_call_node *node;
    const zp_call_function *function;
    zp_call_node *twin, *child;
} request;

static void grow_tree(request *wanted) {
    zp_call_tree *tree = &own()->tree;
    wanted->twin = zp_call_add_twin(tree, wanted->node);
    if (wanted->function) {
        uint32_t number = zp_call_function_number(wanted->function);
        wanted->child = number ? zp_call_add_child(tree, wanted->twin, number) : NULL;
        own()->is_full = !wanted->child;
    }
}

/* With signals blocked, a handler's own calls never meet a tree that is half changed. */
static void serve(void *wanted) {
    uint64_t mask = zp_block_signals();
    if (!has_tree()) take_tree();
    if (has_tree()) grow_tree(wanted);
    zp_change_signal_mask(SIG_SETMASK, mask);
}

static bool cannot_have_tree(void) {
    return zp_local.is_unrecorded || (zp_self && own()->has_no_room) ||
           zp_process_stage_now() == ZP_PROCESS_STOPPED;
}

/* What there is no room for stays NULL. */
ZP_INLINE request resolve(zp_call_node *node, const zp_call_function *function) {
    request wanted = {.node = node, .function = function};
    if (likely(has_tree())) {
        wanted.twin = zp_call_find_twin(&own()->tree, node);
        if (wanted.twin && function)
            wanted.child = zp_call_find_child(&own()->tree, wanted.twin, function->id);
        if (likely(wanted.twin && (wanted.child || !function || own()->is_full))) return wanted;
    } else if (cannot_have_tree()) {
        return wanted;
    }
    uint64_t own_work = zp_own_work_begin(zp_self);
    zp_run_preserving(serve, &wanted);
    zp_own_work_end(zp_self, own_work);
    return wanted;
}

static void set_position(zp_call_node *node) {
    zp_call_node *from = zp_call_self.position;
    zp_call_self.position = node;
    if (zp_calls_are_timed && from != node) zp_call_switch_clock(from, node, zp_read_ticks());
}

/* The inline code has tried the node's cache already, but not so for an observed call. */
ZP_INLINE request resolve_child(const zp_call_function *function) {
    zp_call_node *position = zp_call_self.position;
    zp_call_node *cached = (zp_call_node *)((char *)position + position->children[function->slot]);
    if (cached->key != (function->id ^ zp_call_self.salt)) return resolve(position, function);
    return (request){.twin = position, .child = cached};
}

/* Returns false if there is no room for the child. */
ZP_INLINE bool count_call(request found, const zp_call_function *function) {
    if (unlikely(!found.child)) {
        if (found.twin) zp_count_loss(ZP_LOSS_CALLS_UNCOUNTED);
        return false;
    }
    found.twin->children[function->slot] = (int32_t)((char *)found.child - (char *)found.twin);
    zp_call_count(found.child, function->weight);
    return true;
}

zp_call_positions zp_calls_enter(const zp_call_function *function, uintptr_t frame) {
    request found = resolve_child(function);
    if (!count_call(found, function)) {
        uintptr_t position = (uintptr_t)zp_call_self.position;
        return (zp_call_positions){position, position};
    }
    found.child->frame = frame;
    set_position(found.child);
    return (zp_call_positions){(uintptr_t)found.child, (uintptr_t)found.twin};
}

zp_call_node *zp_calls_count(const zp_call_function *function, zp_call_node *parent) {
    /* A fiber that came from another thread would miss the cache until it next moved. */
    if (!parent && zp_call_self.position->clock != zp_call_self.clock)
        zp_calls_move(zp_call_self.position);
    if (!parent) parent = zp_call_self.position;
    request found = resolve(parent, function);
    return count_call(found, function) ? found.child : parent;
}

void zp_calls_move(zp_call_node *position) {
    bool is_own = position && position->clock == zp_call_self.clock;
    zp_call_node *twin = is_own ? position : resolve(position ? position : &nowhere, NULL).twin;
    if (twin) set_position(position ? twin : own()->tree.root);
}

void zp_calls_take_tree(void) {
    if (!has_tree()) zp_calls_move(zp_call_self.position);
}

zp_call_node *zp_calls_locate(void) {
    return zp_call_self.position;
}

void zp_calls_unwind_to(uintptr_t stack_pointer) {
    if (!has_tree()) return;
    if (zp_calls_own_stack()) {
        zp_observer_unwind_to(stack_pointer);
        return;
    }
    /* The outermost dead frame decides: those inside it may be on a signal stack, at any address.
     */
    uint32_t alive = zp_call_node_number(zp_call_self.position);
    for (uint32_t node = alive; zp_call_places[node].function; node = zp_call_places[node].parent)
        if (zp_call_nodes[node].frame < stack_pointer) alive = zp_call_places[node].parent;
    zp_calls_move(&zp_call_nodes[alive]);
}

void zp_calls_end_thread(zp_thread *thread) {
    (void)thread;
    if (!has_tree()) return;
    if (zp_calls_own_stack())
        zp_calls_move_observed(0);
    else
        zp_calls_move(NULL);
}
