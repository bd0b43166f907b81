/* Turns the recording's paths into the profile's stacks, each once and only if it is asked for.
 *
 * A path gains a frame for each inlined call, and loses the runtime's frames at its root: those
 * that lead to a constructor under [program], and those that lead to a std::thread's function or to
 * Rust's main. */
#include "writer/stacks/conversion.h"

/* Leaves room for a gap and for the frames that other steps put at a leaf. */
#define MAX_DEPTH (ECOPROF_MAX_STACK_DEPTH - 16)

typedef enum { UNRESOLVED, AT_ROOT, STARTING_PROGRAM, STARTING_THREAD, IN_BODY } path_phase;

typedef zp_stack_top path_state;

static path_state push(zp_conversion *self, path_state state, ecoprof_id frame) {
    state.stack = ecoprof_add_stack(self->profile, state.stack, frame);
    state.depth++;
    state.ends_in_part = false;
    return state;
}

static path_state push_marker(zp_conversion *self, path_state state, const char *name) {
    return push(self, state, zp_frame_named(self, name, ECOPROF_FUNCTION_SYNTHETIC));
}

static path_state fixed_path(zp_conversion *self, zp_path_id path) {
    path_state state = {.phase = IN_BODY};
    switch (path) {
    case ZP_PATH_ROOT:
        return (path_state){.phase = AT_ROOT};
    case ZP_PATH_PROGRAM:
        state.phase = STARTING_PROGRAM;
        return push_marker(self, state, "[program]");
    case ZP_PATH_TRUNCATED:
        return push_marker(self, state, "[truncated]");
    case ZP_PATH_ZPROF:
        return push_marker(self, state, "[zprof]");
    default:
        state.fault = ZP_STACK_BROKEN;
        return push_marker(self, state, "[broken stack]");
    }
}

static path_state push_gap(zp_conversion *self, path_state state) {
    if (state.depth > MAX_DEPTH) return state;
    if (state.fault == ZP_STACK_WHOLE) state.fault = ZP_STACK_CUT;
    state.phase = IN_BODY;
    return push_marker(self, state, "[frames omitted]");
}

static ecoprof_string name_of(const ecoprof *profile, ecoprof_id frame) {
    return profile->functions.items[profile->frames.items[frame].function].name;
}

/* Takes the caller off the stack if `frame` only goes on with its work. Returns what to push. */
static ecoprof_id replace_caller(zp_conversion *self, path_state *state, ecoprof_id frame) {
    ecoprof *profile = self->profile;
    ecoprof_stack top = profile->stacks.items[state->stack];
    if (!state->stack || state->ends_in_part ||
        name_of(profile, top.frame) != name_of(profile, frame))
        return frame;
    ecoprof_frame joined = profile->frames.items[frame];
    joined.inlined = profile->frames.items[top.frame].inlined;
    state->stack = top.parent;
    state->depth--;
    return ecoprof_add_frame(profile, joined);
}

static path_state push_site_frame(zp_conversion *self, path_state state,
                                  const zp_site_frame *site) {
    if (state.depth >= MAX_DEPTH) return push_gap(self, state);
    if (state.phase == STARTING_PROGRAM && site->starts_program) return state;
    /* The way to a thread's function stays on stacks that never get there. */
    if ((state.phase == AT_ROOT && site->starts_thread) || site->starts_rust ||
        (state.phase == STARTING_THREAD && (site->starts_thread || site->starts_program))) {
        state.phase = STARTING_THREAD;
        return push(self, state, site->frame);
    }
    ecoprof_id frame = site->frame;
    if (state.phase == STARTING_THREAD) {
        ecoprof_frame root = self->profile->frames.items[frame];
        root.inlined = 0;
        frame = ecoprof_add_frame(self->profile, root);
        state = (path_state){0};
    }
    state.phase = IN_BODY;
    if (site->may_continue) frame = replace_caller(self, &state, frame);
    state = push(self, state, frame);
    state.ends_in_part = site->is_part;
    return state;
}

zp_stack_top zp_stack_extend(zp_conversion *self, zp_stack_top top, const zp_site_frame *site) {
    if (!top.phase) {
        const char *name = ecoprof_text(self->profile, name_of(self->profile, site->frame));
        if (strcmp(name, "[program]") == 0) return fixed_path(self, ZP_PATH_PROGRAM);
        top.phase = AT_ROOT;
    }
    for (;; site++) {
        top = push_site_frame(self, top, site);
        if (site->is_last) return top;
    }
}

static path_state extend(zp_conversion *self, path_state state, const zp_path *path) {
    if (path->module == ZP_MODULE_GAP) return push_gap(self, state);
    return zp_stack_extend(self, state, zp_frames_of_address(self, path->module, path->address));
}

static zp_path_id parent_of(zp_conversion *self, zp_path_id path) {
    zp_path_id parent = self->recording->paths[path].parent;
    if (parent < path) return parent;
    self->recording->damage_count++;
    return ZP_PATH_BROKEN;
}

static path_state resolve(zp_conversion *self, zp_path_id path) {
    const zp_recording *recording = self->recording;
    if (!self->paths)
        self->paths = zp_allocate(recording->path_count + ZP_PATH_FIRST_FRAME, sizeof *self->paths);
    if (path == ZP_PATH_ROOT || (path >= ZP_PATH_FIRST_FRAME && path >= recording->path_count))
        path = ZP_PATH_BROKEN;

    for (; !self->paths[path].phase && path >= ZP_PATH_FIRST_FRAME; path = parent_of(self, path))
        ZP_PUSH(&self->unresolved, path);
    if (!self->paths[path].phase) self->paths[path] = fixed_path(self, path);
    path_state state = self->paths[path];
    while (self->unresolved.count) {
        path = self->unresolved.items[--self->unresolved.count];
        state = self->paths[path] = extend(self, state, &recording->paths[path]);
    }
    return state;
}

ecoprof_id zp_stack_of_path(zp_conversion *self, zp_path_id path) {
    return resolve(self, path).stack;
}

zp_stack_fault zp_fault_of_path(zp_conversion *self, zp_path_id path) {
    return resolve(self, path).fault;
}

ecoprof_id zp_stack_of_thread(zp_conversion *self, const zp_thread_entry *thread) {
    if (thread->function < ZP_PATH_FIRST_FRAME) return 0;
    path_state state = resolve(self, thread->function);
    if (state.phase != IN_BODY || state.fault != ZP_STACK_WHOLE) return 0;
    /* Its first instruction may belong to an inlined call. */
    ecoprof_id stack = state.stack;
    const ecoprof_stack *stacks = self->profile->stacks.items;
    while (stacks[stack].parent) stack = stacks[stack].parent;
    return stack;
}
