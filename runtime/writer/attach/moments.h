/* Tells when a thread may be borrowed. It is *at rest* when it is in no signal handler, and either
 * waits in a system call or runs the program's own code. It is then inside neither malloc, nor the
 * loader, nor the agent, and holds none of their locks. */
#ifndef ZP_WRITER_ATTACH_MOMENTS_H
#define ZP_WRITER_ATTACH_MOMENTS_H

#include "containers/map.h"
#include "writer/attach/threads.h"
#include "writer/attach/tracee.h"

/* The places in a process that attaching needs. */
typedef struct {
    uint64_t dlopen, signal_return, request_function; /* the last is 0 until the agent is loaded */
    int64_t dlerror_distance, errno_distance;         /* from the thread pointer, or 0 */
    zp_span loader_state, agent_code;
    zp_span own_allocator;           /* all the executable's code, if malloc is somewhere in it */
    ZP_ARRAY(zp_span) delicate_code; /* libc, the loader, allocators and the agent */
    zp_map doubtful_frames;          /* when each was first seen, by a hash of its words */
} zp_landmarks;

/* Fails unless the process uses a glibc that the agent can run on. */
bool zp_landmarks_find(zp_landmarks *landmarks, const zp_image *image);

/* Whether the thread that its process numbers `tid` holds one of the loader's locks. 0 is any. */
bool zp_loader_is_held(const zp_landmarks *landmarks, const zp_image *image, pid_t tid);

/* Whether the thread is in no handler, and has `stack_bytes` left of its own stack. */
bool zp_tracee_can_call(const zp_tracee *tracee, zp_landmarks *landmarks, size_t stack_bytes);

/* Leaves handlers to zp_tracee_can_call. */
bool zp_tracee_is_at_rest(const zp_tracee *tracee, const zp_landmarks *landmarks);

/* Whether a thread that sleeps with this `sp` and mask, or is stopped, is in a signal handler. */
bool zp_stack_has_handler(const zp_image *image, zp_landmarks *landmarks, uint64_t sp,
                          uint64_t mask);

/* Whether the frames nearest to `sp` may return into the agent. */
bool zp_stack_mentions_agent(const zp_image *image, const zp_landmarks *landmarks, uint64_t sp);

#endif
