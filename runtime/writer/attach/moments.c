#include "writer/attach/moments.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi/attach.h"
#include "containers/strings.h"
#include "system/clocks.h"

enum {
    HANDLER_SEARCH_WORDS = 32768,
    AGENT_SEARCH_WORDS = 1024,
    LOADER_STATE_LIMIT = 16384,
    DOUBT_MS = 300,
    HIGHEST_TID = 1 << 22,
};

bool zp_landmarks_find(zp_landmarks *landmarks, const zp_image *image) {
    const zp_image_binary *libc = zp_image_binary_named(image, "libc.so.6");
    const zp_image_binary *loader = zp_image_binary_named(image, "ld-linux");
    const zp_image_binary *agent = zp_image_binary_named(image, ZP_ATTACH_FILE_PREFIX);
    if (!loader || !libc ||
        !(zp_image_symbol(image, libc, "_dl_find_object").start ||
          zp_image_symbol(image, loader, "_dl_find_object").start))
        return false;
    zp_byte_view code = zp_signal_return_code();
    if (!landmarks->signal_return)
        landmarks->signal_return =
            zp_image_find_code(image, libc->code, code.data, code.size_bytes)
                ?: zp_image_find_code(image, image->vdso, code.data, code.size_bytes);
    if (!landmarks->errno_distance) {
        landmarks->errno_distance = zp_image_thread_variable(image, libc, "errno");
        landmarks->dlerror_distance =
            zp_image_thread_variable(image, libc, "__libc_dlerror_result");
    }
    landmarks->dlopen = zp_image_symbol(image, libc, "dlopen").start;
    landmarks->loader_state = zp_image_symbol(image, loader, "_rtld_global");
    /* It is never unloaded, and a later look at mappings that are changing may miss it. */
    if (agent && !landmarks->request_function) {
        landmarks->request_function = zp_image_symbol(image, agent, ZP_ATTACH_FUNCTION).start;
        landmarks->agent_code = agent->code;
    }
    zp_map_free(&landmarks->doubtful_frames);
    landmarks->delicate_code.count = 0;
    ZP_PUSH(&landmarks->delicate_code, image->vdso);
    for (size_t i = 0; i < image->binaries.count; i++) {
        const zp_image_binary *binary = &image->binaries.items[i];
        if (binary != loader && !zp_image_symbol(image, binary, "malloc").start) continue;
        ZP_PUSH(&landmarks->delicate_code, binary->code);
        /* The kernel puts the executable below the libraries. */
        if (i == 0 && !strstr(zp_base_name(binary->path), ".so"))
            landmarks->own_allocator = binary->code;
    }
    return landmarks->dlopen && landmarks->signal_return && landmarks->loader_state.start;
}

/* Where they are is private, but they are the only recursive mutexes in the loader's state. */
bool zp_loader_is_held(const zp_landmarks *landmarks, const zp_image *image, pid_t tid) {
    char state[LOADER_STATE_LIMIT];
    size_t size_bytes = landmarks->loader_state.end - landmarks->loader_state.start;
    if (size_bytes > sizeof state) size_bytes = sizeof state;
    if (!zp_image_read(image, landmarks->loader_state.start, state, size_bytes)) return false;
    for (size_t at = 0; at + sizeof(pthread_mutex_t) <= size_bytes; at += sizeof(void *)) {
        struct __pthread_mutex_s mutex;
        memcpy(&mutex, state + at, sizeof mutex);
        if (mutex.__kind == PTHREAD_MUTEX_RECURSIVE && (mutex.__lock == 1 || mutex.__lock == 2) &&
            mutex.__count > 0 && mutex.__owner > 0 && mutex.__owner <= HIGHEST_TID &&
            !mutex.__list.__next && (!tid || mutex.__owner == tid))
            return true;
    }
    return false;
}

/* Returns how many words there are before the mapping ends. */
static size_t read_stack(const zp_image *image, uint64_t sp, uint64_t *words, size_t count) {
    ssize_t size_bytes = pread(image->memory_fd, words, count * sizeof *words, (off_t)sp);
    return size_bytes > 0 ? (size_t)size_bytes / sizeof *words : 0;
}

static bool is_delicate(const zp_landmarks *landmarks, uint64_t pc) {
    for (size_t i = 0; i < landmarks->delicate_code.count; i++)
        if (zp_span_holds(landmarks->delicate_code.items[i], pc)) return true;
    return false;
}

/* A handler with SA_NODEFER may block nothing, and then its frame looks like an old one. That
 * matters only if it interrupted delicate code. Such a frame counts until it has stayed the same
 * for longer than handlers run. */
static bool is_in_doubt(zp_landmarks *landmarks, const zp_signal_frame *frame,
                        const uint64_t *words) {
    if (frame->follows_wait || !is_delicate(landmarks, frame->pc)) return false;
    uint32_t now_ms = (uint32_t)zp_time_ms(CLOCK_MONOTONIC);
    uint32_t *first_seen_ms = zp_map_at(
        &landmarks->doubtful_frames, zp_hash_bytes(words, ZP_SIGNAL_FRAME_WORDS * sizeof *words));
    if (!*first_seen_ms) *first_seen_ms = now_ms;
    return now_ms - *first_seen_ms < DOUBT_MS;
}

/* The stack also has frames of handlers that have returned. But while a handler runs, more signals
 * are blocked than its frame will restore. The agent's own handler blocks nearly all. */
bool zp_stack_has_handler(const zp_image *image, zp_landmarks *landmarks, uint64_t sp,
                          uint64_t mask) {
    if (zp_mask_is_transient(mask)) return true;
    sp &= ~(sizeof sp - 1);
    uint64_t *words = zp_allocate(HANDLER_SEARCH_WORDS, sizeof *words);
    size_t count = read_stack(image, sp, words, HANDLER_SEARCH_WORDS);
    bool has_handler = false;
    for (size_t i = 0; i + ZP_SIGNAL_FRAME_WORDS <= count && !has_handler; i++) {
        zp_signal_frame frame =
            zp_signal_frame_read(words + i, sp + i * sizeof *words, landmarks->signal_return);
        if (!frame.is_plausible) continue;
        has_handler = mask == frame.mask ? is_in_doubt(landmarks, &frame, words + i)
                                         : (mask & frame.mask) == frame.mask;
    }
    free(words);
    return has_handler;
}

bool zp_stack_mentions_agent(const zp_image *image, const zp_landmarks *landmarks, uint64_t sp) {
    uint64_t words[AGENT_SEARCH_WORDS];
    for (size_t i = read_stack(image, sp & ~(sizeof sp - 1), words, AGENT_SEARCH_WORDS); i--;)
        if (zp_span_holds(landmarks->agent_code, words[i])) return true;
    return false;
}

/* A fiber's stack has no known end, so it has no room. The first thread's grows by itself. */
static bool has_stack_room(const zp_tracee *tracee, size_t stack_bytes) {
    uint64_t words[ZP_DESCRIPTOR_WORDS];
    uint64_t sp = tracee->registers.position.sp, top = tracee->registers.position.descriptor;
    /* The first thread's descriptor is on no stack, and may be at the edge of its mapping. */
    bool is_read = zp_image_read(tracee->image, top, words, sizeof words);
    uint64_t low = is_read ? zp_descriptor_stack_low(words, top) : 0;
    if (low) return sp < top && sp > low + stack_bytes;
    zp_span first = tracee->image->first_stack;
    return sp < first.end && sp > first.start;
}

bool zp_tracee_can_call(const zp_tracee *tracee, zp_landmarks *landmarks, size_t stack_bytes) {
    return !tracee->registers.position.has_other_state && has_stack_room(tracee, stack_bytes) &&
           !zp_stack_has_handler(tracee->image, landmarks, tracee->registers.position.sp,
                                 tracee->mask);
}

/* No allocator makes these calls, unless it reads a file as it starts. */
static bool is_programs_call(const zp_position *position) {
    long call = position->call;
    if (call == SYS_futex) return !zp_call_waits_for_lock(call, position->second_argument);
    return zp_call_only_waits(call) || call == SYS_write || call == SYS_writev ||
           call == SYS_sendto || call == SYS_sendmsg;
}

bool zp_tracee_is_at_rest(const zp_tracee *tracee, const zp_landmarks *landmarks) {
    const zp_position *position = &tracee->registers.position;
    if (zp_span_holds(landmarks->agent_code, position->pc)) return false;
    return is_programs_call(position) || !is_delicate(landmarks, position->pc);
}
