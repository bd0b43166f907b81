/* attach/processor.h for aarch64. A made-up call looks like a signal handler's, and returns through
 * the link register:
 *
 *   | siginfo | ucontext, which ends with records of the vector state | ... | top
 *   ^ sp
 *
 * Unlike x86-64, this kernel steps back to a system call that must go on before it stops a thread,
 * and then forgets that there was one. A call that failed has lost its first argument under the
 * result. What is missing comes from a look at the thread just before the stop. */
#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <ucontext.h>

#include "abi/attach.h"
#include "writer/attach/processor.h"
#include "writer/attach/system_calls.h"

#define SYSTEM_CALL 0xd4000001 /* svc #0 */

enum {
    INSTRUCTION_BYTES = 4,
    NUMBER_REGISTER = 8,
    LINK_REGISTER = 30,
    BRANCH_TYPE_BITS = 0xc00,
    /* Register sets that older headers lack: SME's matrix, and the guarded control stack. */
    MATRIX_SET = 0x40c,
    CONTROL_STACK_SET = 0x410,
    /* Longer vectors, which no processor has, would need a frame in two parts. */
    LONGEST_VECTOR_BYTES = 64,
};

/* The start of the register sets of SVE and SME. */
typedef struct {
    uint32_t size_bytes, most_bytes;
    uint16_t vector_bytes, most_vector_bytes, flags, unused;
} scalable_header;
enum { HAS_WHOLE_VECTORS = 1 };

/* What zp_registers.vector holds. Without SVE, `scalable` is all zero. */
typedef struct {
    struct user_fpsimd_struct fixed;
    struct {
        scalable_header header;
        uint8_t registers[LONGEST_VECTOR_BYTES * 35];
    } scalable;
} vector_state;

typedef struct {
    siginfo_t details;
    ucontext_t context;
} signal_frame;

#define RECORDS_AT offsetof(signal_frame, context.uc_mcontext.__reserved)
_Static_assert(RECORDS_AT + 8 <= ZP_SIGNAL_FRAME_WORDS * sizeof(uint64_t), "it can be recognized");

static bool read_set(pid_t tid, uintptr_t set, void *bytes, size_t size_bytes) {
    return ptrace(PTRACE_GETREGSET, tid, set, &(struct iovec){bytes, size_bytes}) == 0;
}

static bool write_set(pid_t tid, uintptr_t set, const void *bytes, size_t size_bytes) {
    return ptrace(PTRACE_SETREGSET, tid, set, &(struct iovec){(void *)bytes, size_bytes}) == 0;
}

static const vector_state *vectors_of(const zp_registers *registers) {
    return (const vector_state *)(const void *)registers->vector;
}

/* Whether it has state that a made-up frame would not restore. SVE's set is empty in SME's
 * streaming mode. */
static bool has_other_state(pid_t tid, const scalable_header *vectors) {
    scalable_header matrix = {0};
    uint64_t control_stack_features = 0;
    read_set(tid, MATRIX_SET, &matrix, sizeof matrix);
    read_set(tid, CONTROL_STACK_SET, &control_stack_features, sizeof control_stack_features);
    return vectors->vector_bytes > LONGEST_VECTOR_BYTES || vectors->size_bytes == sizeof *vectors ||
           matrix.size_bytes > sizeof matrix || control_stack_features;
}

static bool is_system_call_at(pid_t tid, uint64_t address) {
    return (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, address, 0) == SYSTEM_CALL;
}

static bool is_same_call(const zp_sleep *before, const struct user_regs_struct *own,
                         uint64_t next_pc) {
    return before->call == (long)own->regs[NUMBER_REGISTER] && before->sp == own->sp &&
           before->pc == next_pc &&
           memcmp(before->arguments + 1, own->regs + 1, 5 * sizeof *own->regs) == 0;
}

/* Whether the kernel has kept what is left of its timeout, for restart_syscall. */
static bool keeps_time_left(const zp_sleep *sleep) {
    uint64_t flags = sleep->arguments[1], command = flags & FUTEX_CMD_MASK;
    return sleep->call == SYS_nanosleep ||
           (sleep->call == SYS_clock_nanosleep && !(flags & TIMER_ABSTIME)) ||
           (sleep->call == SYS_futex && command == FUTEX_WAIT && sleep->arguments[3]);
}

static void find_system_call(pid_t tid, const zp_sleep *before, zp_registers *registers) {
    const struct user_regs_struct *own = &registers->general;
    zp_position *position = &registers->position;
    if (is_system_call_at(tid, own->pc)) {
        position->call = position->repeated_call = (long)own->regs[NUMBER_REGISTER];
        position->result = ZP_RESTART_UNLESS_HANDLED;
        if (is_same_call(before, own, own->pc + INSTRUCTION_BYTES) && keeps_time_left(before))
            position->repeated_call = SYS_restart_syscall;
    } else if ((long)own->regs[0] == -EINTR && is_same_call(before, own, own->pc)) {
        position->call = before->call;
        position->first_argument = before->arguments[0];
    }
}

bool zp_registers_read(pid_t tid, const zp_sleep *before, zp_registers *registers) {
    vector_state vectors = {0};
    struct user_regs_struct *own = &registers->general;
    uint64_t thread_pointer;
    read_set(tid, NT_ARM_SVE, &vectors.scalable, sizeof vectors.scalable);
    if (!read_set(tid, NT_PRSTATUS, own, sizeof *own) ||
        !read_set(tid, NT_ARM_TLS, &thread_pointer, sizeof thread_pointer) ||
        !read_set(tid, NT_PRFPREG, &vectors.fixed, sizeof vectors.fixed))
        return false;
    memcpy(registers->vector, &vectors, sizeof vectors);
    registers->vector_bytes = sizeof(signal_frame);
    registers->position = (zp_position){
        .pc = own->pc,
        .sp = own->sp,
        .thread_pointer = thread_pointer,
        /* It ends at the thread pointer, and starts at most this far below. */
        .descriptor = thread_pointer - ZP_DESCRIPTOR_WORDS * sizeof(uint64_t),
        .call = -1,
        .repeated_call = -1,
        .second_argument = own->regs[1],
        .result = (long)own->regs[0],
        .has_other_state = has_other_state(tid, &vectors.scalable.header),
    };
    find_system_call(tid, before, registers);
    return true;
}

bool zp_registers_write_vector(pid_t tid, const zp_registers *registers) {
    const vector_state *vectors = vectors_of(registers);
    const scalable_header *header = &vectors->scalable.header;
    if (header->size_bytes && !write_set(tid, NT_ARM_SVE, header, header->size_bytes)) return false;
    /* Written now, the fixed-size set would clear the rest of each vector. */
    return header->flags & HAS_WHOLE_VECTORS ||
           write_set(tid, NT_PRFPREG, &vectors->fixed, sizeof vectors->fixed);
}

bool zp_registers_write_call(pid_t tid, long number) {
    return write_set(tid, NT_ARM_SYSTEM_CALL, &(int){(int)number}, sizeof(int));
}

bool zp_registers_write_general(pid_t tid, const struct user_regs_struct *general) {
    return write_set(tid, NT_PRSTATUS, general, sizeof *general) &&
           zp_registers_write_call(tid, -1);
}

long zp_registers_nearest_call(const zp_registers *registers) {
    return registers->position.call;
}

/* A system call preserves every register, so there is no room for the mark. */
void zp_registers_mark_interruption(zp_registers *registers, long result) {
    (void)result;
    zp_position *position = &registers->position;
    if (position->repeated_call >= 0) return;
    registers->general.pc -= INSTRUCTION_BYTES;
    registers->general.regs[0] = position->first_argument;
    position->repeated_call = position->call;
}

struct user_regs_struct zp_registers_at(const zp_registers *base, uint64_t pc, uint64_t sp) {
    struct user_regs_struct general = base->general;
    general.pc = pc;
    general.sp = sp;
    general.pstate &= ~(uint64_t)BRANCH_TYPE_BITS;
    return general;
}

uint64_t zp_registers_stack_end(const zp_registers *registers) {
    return registers->general.sp;
}

zp_byte_view zp_signal_return_code(void) {
    static const uint32_t code[] = {0xd2800008 | SYS_rt_sigreturn << 5 /* mov x8 */, SYSTEM_CALL};
    return (zp_byte_view){(const uint8_t *)code, sizeof code};
}

/* `records` is all zero, and so ends where these do. */
static void write_vector_records(uint8_t *records, const vector_state *vectors) {
    struct fpsimd_context fixed = {.head = {FPSIMD_MAGIC, sizeof fixed},
                                   .fpsr = vectors->fixed.fpsr,
                                   .fpcr = vectors->fixed.fpcr};
    memcpy(fixed.vregs, vectors->fixed.vregs, sizeof fixed.vregs);
    records = mempcpy(records, &fixed, sizeof fixed);

    const scalable_header *header = &vectors->scalable.header;
    if (!(header->flags & HAS_WHOLE_VECTORS)) return;
    size_t register_bytes = SVE_SIG_REGS_SIZE(sve_vq_from_vl(header->vector_bytes));
    struct sve_context scalable = {
        .head = {SVE_MAGIC, (sizeof scalable + register_bytes + 15) & ~15u},
        .vl = header->vector_bytes};
    memcpy(mempcpy(records, &scalable, sizeof scalable), vectors->scalable.registers,
           register_bytes);
}

void zp_call_frame_build(zp_call_frame *frame, const zp_registers *saved,
                         const zp_call_plan *plan) {
    const struct user_regs_struct *own = &saved->general;
    /* Flags that make no sense have the kernel leave the alternate stack as it is. */
    signal_frame made = {.context.uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE};
    mcontext_t *state = &made.context.uc_mcontext;
    memcpy(state->regs, own->regs, sizeof state->regs);
    state->sp = own->sp;
    state->pc = own->pc;
    state->pstate = own->pstate;
    memcpy(&made.context.uc_sigmask, &plan->mask, sizeof plan->mask);
    write_vector_records(state->__reserved, vectors_of(saved));

    frame->start = (plan->top - sizeof made) & ~UINT64_C(15);
    frame->size_bytes = sizeof made;
    frame->mask_address = frame->start + offsetof(signal_frame, context.uc_sigmask);
    frame->telltale_address = frame->start + RECORDS_AT;
    memcpy(frame->bytes, &made, sizeof made);
    frame->entry = zp_registers_at(saved, plan->function, frame->start);
    frame->entry.regs[0] = plan->arguments[0];
    frame->entry.regs[1] = plan->arguments[1];
    frame->entry.regs[LINK_REGISTER] = plan->signal_return;
}

/* The return address is in a register, so a frame is known by its first record. */
zp_signal_frame zp_signal_frame_read(const uint64_t words[ZP_SIGNAL_FRAME_WORDS], uint64_t address,
                                     uint64_t signal_return) {
    (void)signal_return;
#define WORD(member) words[offsetof(signal_frame, context.member) / sizeof *words]
    uint64_t first_record = FPSIMD_MAGIC | (uint64_t)sizeof(struct fpsimd_context) << 32;
    return (zp_signal_frame){
        .is_plausible =
            WORD(uc_mcontext.__reserved) == first_record && address % 16 == 0 && !WORD(uc_link),
        .mask = WORD(uc_sigmask),
        .pc = WORD(uc_mcontext.pc),
        .follows_wait = (long)WORD(uc_mcontext.regs) == -EINTR,
    };
}

bool zp_is_old_waiting_call(long number) {
    (void)number;
    return false;
}

bool zp_is_old_epoll_call(long number) {
    (void)number;
    return false;
}

uint32_t zp_audit_architecture(void) {
    return AUDIT_ARCH_AARCH64;
}

/* The status does not show a guarded control stack; has_other_state finds it. */
bool zp_status_shows_shadow_stack(const char *name, const char *value) {
    (void)name, (void)value;
    return false;
}
