/* attach/processor.h for x86-64. A made-up call looks like a signal handler's:
 *
 *   | return address | ucontext | ... | vector state | top
 *   ^ sp
 */
#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "abi/attach.h"
#include "writer/attach/processor.h"
#include "writer/attach/system_calls.h"

enum {
    RED_ZONE_BYTES = 128,
    SYSCALL_BYTES = 2,
    MOVE_TO_EAX = 0xb8,
    DIRECTION_FLAG = 0x400,
    USER_CODE_SEGMENT = 0x33,
    /* In the XSAVE area. */
    SOFTWARE_BYTES_AT = 464,
    FEATURES_AT = 512,
    LEGACY_AND_HEADER_BYTES = 576,
    /* The kernel's UC_FP_XSTATE, UC_SIGCONTEXT_SS and UC_STRICT_RESTORE_SS. */
    CONTEXT_FLAGS = 7,
    /* The kernel's ucontext has a mask of one word, and the siginfo follows it. */
    KERNEL_CONTEXT_BYTES = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t),
};

static zp_position position_of(const struct user_regs_struct *own) {
    return (zp_position){
        .pc = own->rip,
        .sp = own->rsp,
        .thread_pointer = own->fs_base,
        .descriptor = own->fs_base,
        .call = (long)own->orig_rax,
        .first_argument = own->rdi,
        .second_argument = own->rsi,
        .result = (long)own->rax,
        .repeated_call = -1,
    };
}

bool zp_registers_read(pid_t tid, const zp_sleep *before, zp_registers *registers) {
    (void)before;
    struct iovec vector = {registers->vector, sizeof registers->vector};
    bool is_read = ptrace(PTRACE_GETREGS, tid, 0, &registers->general) == 0 &&
                   ptrace(PTRACE_GETREGSET, tid, NT_X86_XSTATE, &vector) == 0;
    registers->vector_bytes = vector.iov_len;
    registers->position = position_of(&registers->general);
    return is_read && vector.iov_len < sizeof registers->vector;
}

bool zp_registers_write_vector(pid_t tid, const zp_registers *registers) {
    struct iovec vector = {(void *)registers->vector, registers->vector_bytes};
    return ptrace(PTRACE_SETREGSET, tid, NT_X86_XSTATE, &vector) == 0;
}

bool zp_registers_write_general(pid_t tid, const struct user_regs_struct *general) {
    return ptrace(PTRACE_SETREGS, tid, 0, general) == 0;
}

bool zp_registers_write_call(pid_t tid, long number) {
    return ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.orig_rax), number) == 0;
}

/* `syscall` leaves the address after it in rcx, so this thread is about to repeat its call. */
static bool has_stepped_back(const struct user_regs_struct *general) {
    return general->rcx == general->rip + SYSCALL_BYTES;
}

long zp_registers_nearest_call(const zp_registers *registers) {
    const struct user_regs_struct *own = &registers->general;
    return (long)(has_stepped_back(own) ? own->rax : own->orig_rax);
}

void zp_registers_mark_interruption(zp_registers *registers, long result) {
    struct user_regs_struct *own = &registers->general;
    own->rax = (uint64_t)result;
    /* `int $0x80` sets neither register, and has to preserve both. */
    if (own->rcx == own->rip) own->r11 = ZP_ATTACH_INTERRUPTION_MARK;
}

struct user_regs_struct zp_registers_at(const zp_registers *base, uint64_t pc, uint64_t sp) {
    struct user_regs_struct general = base->general;
    general.rip = pc;
    general.rsp = sp;
    general.rax = 0;
    general.orig_rax = UINT64_MAX;
    general.eflags &= ~(uint64_t)DIRECTION_FLAG;
    return general;
}

uint64_t zp_registers_stack_end(const zp_registers *registers) {
    return registers->general.rsp - RED_ZONE_BYTES;
}

zp_byte_view zp_signal_return_code(void) {
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t code[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05};
    return (zp_byte_view){code, sizeof code};
}

/* ptrace gives room for every feature, but a frame that is larger than the thread's own state
 * would lose all but the oldest registers. */
static uint32_t used_vector_bytes(uint64_t features) {
    uint32_t end = LEGACY_AND_HEADER_BYTES;
    for (unsigned feature = 2; feature < 64; feature++) {
        unsigned size_bytes = 0, offset = 0, flags = 0, unused = 0;
        if (features >> feature & 1) __cpuid_count(0xd, feature, size_bytes, offset, flags, unused);
        if (offset + size_bytes > end) end = offset + size_bytes;
    }
    return end;
}

/* A signal frame knows of no system call, so it has to step back to one that must go on. The
 * return from it also forgets what is left of a timeout, so such a call starts over. */
static void resume_system_call(struct user_regs_struct *general, const uint8_t code_before[8]) {
    const uint8_t *move = code_before + 3;
    if ((long)general->orig_rax >= 0 && zp_result_restarts((long)general->rax)) {
        general->rip -= SYSCALL_BYTES;
        general->rax = general->orig_rax;
        move -= SYSCALL_BYTES;
    }
    /* The kernel may have stepped back itself, after an earlier stop. */
    if (general->rax == SYS_restart_syscall && has_stepped_back(general) && *move == MOVE_TO_EAX)
        memcpy(&general->rax, move + 1, sizeof(uint32_t));
}

static ucontext_t context_of(struct user_regs_struct own, const zp_call_plan *plan) {
    resume_system_call(&own, plan->code_before);
    const uint64_t registers[] = {own.r8,
                                  own.r9,
                                  own.r10,
                                  own.r11,
                                  own.r12,
                                  own.r13,
                                  own.r14,
                                  own.r15,
                                  own.rdi,
                                  own.rsi,
                                  own.rbp,
                                  own.rbx,
                                  own.rdx,
                                  own.rax,
                                  own.rcx,
                                  own.rsp,
                                  own.rip,
                                  own.eflags,
                                  own.cs | own.ss << 48};
    /* Flags that make no sense have the kernel leave the alternate stack as it is. */
    ucontext_t context = {.uc_flags = CONTEXT_FLAGS, .uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE};
    memcpy(context.uc_mcontext.gregs, registers, sizeof registers);
    memcpy(&context.uc_sigmask, &plan->mask, sizeof plan->mask);
    return context;
}

void zp_call_frame_build(zp_call_frame *frame, const zp_registers *saved,
                         const zp_call_plan *plan) {
    uint64_t features;
    memcpy(&features, saved->vector + FEATURES_AT, sizeof features);
    uint32_t vector_bytes = used_vector_bytes(features), last_magic = FP_XSTATE_MAGIC2;
    uint64_t vector_at = (plan->top - vector_bytes - sizeof last_magic) & ~UINT64_C(63);
    uint64_t context_at = (vector_at - KERNEL_CONTEXT_BYTES - sizeof(siginfo_t)) & ~UINT64_C(15);
    frame->start = context_at - sizeof plan->signal_return;
    frame->telltale_address = frame->start;
    frame->size_bytes = plan->top - frame->start;
    frame->mask_address = context_at + offsetof(ucontext_t, uc_sigmask);
    memset(frame->bytes, 0, frame->size_bytes);

    ucontext_t context = context_of(saved->general, plan);
    context.uc_mcontext.fpregs = (fpregset_t)vector_at;
    memcpy(frame->bytes, &plan->signal_return, sizeof plan->signal_return);
    memcpy(frame->bytes + sizeof plan->signal_return, &context, KERNEL_CONTEXT_BYTES);

    uint8_t *vector = frame->bytes + (vector_at - frame->start);
    const struct _fpx_sw_bytes software = {.magic1 = FP_XSTATE_MAGIC1,
                                           .extended_size = vector_bytes + sizeof last_magic,
                                           .xstate_bv = features | 3,
                                           .xstate_size = vector_bytes};
    memcpy(vector, saved->vector, vector_bytes);
    memcpy(vector + SOFTWARE_BYTES_AT, &software, sizeof software);
    memcpy(vector + vector_bytes, &last_magic, sizeof last_magic);

    frame->entry = zp_registers_at(saved, plan->function, frame->start);
    frame->entry.rdi = plan->arguments[0];
    frame->entry.rsi = plan->arguments[1];
}

zp_signal_frame zp_signal_frame_read(const uint64_t words[ZP_SIGNAL_FRAME_WORDS], uint64_t address,
                                     uint64_t signal_return) {
    zp_signal_frame frame = {0};
    if (words[0] != signal_return) return frame;
    ucontext_t context = {0};
    memcpy(&context, words + 1, KERNEL_CONTEXT_BYTES);
    memcpy(&frame.mask, &context.uc_sigmask, sizeof frame.mask);
    frame.pc = (uint64_t)context.uc_mcontext.gregs[REG_RIP];
    frame.follows_wait = (uint64_t)context.uc_mcontext.gregs[REG_RCX] == frame.pc &&
                         context.uc_mcontext.gregs[REG_RAX] == -EINTR;
    frame.is_plausible = !context.uc_link &&
                         (uint16_t)context.uc_mcontext.gregs[REG_CSGSFS] == USER_CODE_SEGMENT &&
                         (uint64_t)context.uc_mcontext.fpregs - address < 1024;
    return frame;
}

bool zp_is_old_waiting_call(long number) {
    return number == SYS_poll || number == SYS_select || number == SYS_epoll_wait ||
           number == SYS_pause;
}

bool zp_is_old_epoll_call(long number) {
    return number == SYS_epoll_wait;
}

uint32_t zp_audit_architecture(void) {
    return AUDIT_ARCH_X86_64;
}

bool zp_status_shows_shadow_stack(const char *name, const char *value) {
    return strcmp(name, "x86_Thread_features") == 0 && strstr(value, "shstk");
}
