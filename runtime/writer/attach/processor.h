/* What attaching needs to know of the processor. Each has a folder of its own that defines this. */
#ifndef ZP_WRITER_ATTACH_PROCESSOR_H
#define ZP_WRITER_ATTACH_PROCESSOR_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/user.h>

#include "writer/attach/threads.h"
#include "writer/base/elf_file.h"

#define ZP_VECTOR_STATE_LIMIT 16384
#define ZP_CALL_FRAME_LIMIT (ZP_VECTOR_STATE_LIMIT + 2048)

typedef struct {
    uint64_t pc, sp, thread_pointer;
    uint64_t descriptor; /* glibc's, of the thread, is in the ZP_DESCRIPTOR_WORDS from here */
    long call;           /* the system call that it is leaving, or -1 */
    uint64_t first_argument, second_argument;
    long result;
    /* If it has stepped back to `call`, and the kernel no longer knows that it was in one: that
     * call, or restart_syscall to keep what is left of a timeout. Otherwise -1. */
    long repeated_call;
    bool has_other_state; /* which zprof cannot save, so it must make no call */
} zp_position;

/* All that a call can change in a stopped thread. */
typedef struct {
    struct user_regs_struct general;
    zp_position position;
    size_t vector_bytes; /* of a signal frame */
    _Alignas(16) uint8_t vector[ZP_VECTOR_STATE_LIMIT];
} zp_registers;

/* `before` is what the thread was doing a moment before it stopped. */
bool zp_registers_read(pid_t tid, const zp_sleep *before, zp_registers *registers);
bool zp_registers_write_vector(pid_t tid, const zp_registers *registers);
bool zp_registers_write_general(pid_t tid, const struct user_regs_struct *general);
/* Changes the system call that the thread is entering. */
bool zp_registers_write_call(pid_t tid, long number);

/* The system call that the thread is leaving or is just about to repeat, or -1. */
long zp_registers_nearest_call(const zp_registers *registers);

/* Gives the system call this result, and leaves ZP_ATTACH_INTERRUPTION_MARK. */
void zp_registers_mark_interruption(zp_registers *registers, long result);

/* Registers with which a thread goes on at `pc`, outside any system call. */
struct user_regs_struct zp_registers_at(const zp_registers *base, uint64_t pc, uint64_t sp);

/* The lowest address that the thread's code may be using on its stack. */
uint64_t zp_registers_stack_end(const zp_registers *registers);

/* The machine code of the return from a signal handler, which is in libc or in the vdso. */
zp_byte_view zp_signal_return_code(void);

typedef struct {
    uint64_t function, arguments[2];
    uint64_t signal_return; /* where that code is */
    uint64_t top;           /* the frame goes below this */
    uint64_t mask;          /* the thread's signal mask */
    uint8_t code_before[8]; /* what precedes its pc */
} zp_call_plan;

/* A call that returns into a signal frame, which restores all of `saved` and the mask. */
typedef struct {
    uint64_t start, mask_address;
    uint64_t telltale_address; /* of the word by which such a frame is recognized */
    size_t size_bytes;
    struct user_regs_struct entry;
    _Alignas(64) uint8_t bytes[ZP_CALL_FRAME_LIMIT];
} zp_call_frame;

void zp_call_frame_build(zp_call_frame *frame, const zp_registers *saved, const zp_call_plan *plan);

/* What a signal frame says, if `words` is one. `signal_return` is the address of
 * zp_signal_return_code. */
#define ZP_SIGNAL_FRAME_WORDS 76
typedef struct {
    bool is_plausible;
    uint64_t mask, pc;
    bool follows_wait; /* the signal ended a system call */
} zp_signal_frame;

zp_signal_frame zp_signal_frame_read(const uint64_t words[ZP_SIGNAL_FRAME_WORDS], uint64_t address,
                                     uint64_t signal_return);

/* Whether the call is one that only this processor has, and sleeps with nothing half done. */
bool zp_is_old_waiting_call(long number);

/* Whether it is epoll_wait, which newer processors lack. */
bool zp_is_old_epoll_call(long number);

/* The AUDIT_ARCH_ value that seccomp filters see. */
uint32_t zp_audit_architecture(void);

/* The line of /proc/PID/status that shows a shadow stack, on which no frame can be made up. */
bool zp_status_shows_shadow_stack(const char *name, const char *value);

#endif
