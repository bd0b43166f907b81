/* quick_calls.c once more, for when no clock is read: in assembly it costs half as much. The two
 * routines follow the probes' convention, and jump to their timed twins for all but the usual case.
 * They are in C only to get their offsets from the compiler. */
#include "calls/position.h"
#include "trace/quick_calls.h"
#include "trace/timeline.h"

static_assert(sizeof(zp_call_node) == 1 << 7 && sizeof(zp_observed_frame) == 1 << 4 &&
                  offsetof(zp_observed_frame, node) == 8 && offsetof(zp_call_stack, frames) == 0 &&
                  offsetof(zp_chunk, word_count) == 0,
              "the assembly has these as numbers");

#define QUOTED(text) #text
#define AT(offset) QUOTED(offset)
#define CURSOR(field) [field] "i"(offsetof(zp_thread, trace.timeline.field))
#define OPERANDS(type)                                                                             \
    CURSOR(chunk), CURSOR(room_words), CURSOR(call_depth), CURSOR(next_call_depth),                \
        CURSOR(writer), CURSOR(seq), CURSOR(heap_low), CURSOR(heap_width),                         \
        CURSOR(quick_stack), [live_bytes] "i"(offsetof(zp_thread, live_bytes)),                    \
        [is_recording] "i"(offsetof(zp_thread, is_recording)),                                     \
        [depth] "i"(offsetof(zp_call_stack, depth)),                                               \
        [is_busy] "i"(offsetof(zp_call_stack, is_busy)), [place_bytes] "i"(sizeof(zp_call_place)), \
        [function] "i"(offsetof(zp_call_place, function)), [words] "i"(offsetof(zp_chunk, words)), \
        [depth_limit] "i"(ZP_OBSERVED_DEPTH_LIMIT),                                                \
        [head] "i"(ZP_LABEL(ZP_TRACE_CALL, 0) << ZP_ENTRY_TYPE_BITS | (type))

// clang-format off
/* Leaves the thread in r11, its stack in r10 and the depth, not 0, in edx. Goes to 1 if it has
 * claimed nothing, and to 2 if it has. Other registers wait in the red zone. */
#define CLAIM \
    "mov %%rdx, -8(%%rsp)\n" \
    "mov %%rsi, -16(%%rsp)\n" \
    "mov %%rdi, -24(%%rsp)\n" \
    "mov zp_self@gottpoff(%%rip), %%r11\n" \
    "mov %%fs:(%%r11), %%r11\n" \
    "test %%r11, %%r11\n" \
    "jz 1f\n" \
    "mov %c[quick_stack](%%r11), %%r10\n" \
    "test %%r10, %%r10\n" \
    "jz 1f\n" \
    "movzbl %c[is_busy](%%r10), %%edx\n" \
    "or zp_quick_calls_are_stopped(%%rip), %%edx\n" \
    "or zp_pause_now(%%rip), %%edx\n" \
    "or %c[writer](%%r11), %%rdx\n" \
    "jnz 1f\n" \
    "movq $" AT(ZP_WRITER_CALL) ", %c[writer](%%r11)\n" \
    "movb $1, %c[is_busy](%%r10)\n" \
    "mov %c[live_bytes](%%r11), %%rdx\n" \
    "sub %c[heap_low](%%r11), %%rdx\n" \
    "cmp %c[heap_width](%%r11), %%rdx\n" \
    "ja 2f\n" \
    "cmpb $0, %c[is_recording](%%r11)\n" \
    "je 2f\n" \
    "cmpl $0, %c[room_words](%%r11)\n" \
    "je 2f\n" \
    "mov %c[depth](%%r10), %%edx\n" \
    "cmp %c[call_depth](%%r11), %%edx\n" \
    "jne 2f\n" \
    "test %%edx, %%edx\n" \
    "jz 2f\n"

/* Writes the event of node esi as zp_timeline_publish does, with the new depth in edx. Changes rax,
 * rcx and rdi. */
#define PUBLISH \
    "imul %[place_bytes], %%rsi, %%rcx\n" \
    "add zp_call_places(%%rip), %%rcx\n" \
    "mov %c[function](%%rcx), %%ecx\n" \
    "shl $" AT(ZP_LABEL_CATEGORY_BITS) " + " AT(ZP_ENTRY_TYPE_BITS) ", %%ecx\n" \
    "or %[head], %%ecx\n" \
    "mov %c[chunk](%%r11), %%rdi\n" \
    "mov $" AT(ZP_CHUNK_WORDS) " + 1, %%eax\n" \
    "sub %c[room_words](%%r11), %%eax\n" \
    "mov %%ecx, %c[words] - 4(%%rdi, %%rax, 4)\n" \
    "addq $1, %c[seq](%%r11)\n" \
    "mov %%edx, %c[next_call_depth](%%r11)\n" \
    "mov %%eax, (%%rdi)\n" \
    "mov %%edx, %c[call_depth](%%r11)\n" \
    "subl $1, %c[room_words](%%r11)\n" \
    "mov %%edx, %c[depth](%%r10)\n"

#define RELEASE \
    "movb $0, %c[is_busy](%%r10)\n" \
    "movq $0, %c[writer](%%r11)\n"

#define RESTORE \
    "mov -8(%%rsp), %%rdx\n" \
    "mov -16(%%rsp), %%rsi\n" \
    "mov -24(%%rsp), %%rdi\n"

__attribute__((naked)) void zp_routine_enter_traced(void) {
    __asm__(
        CLAIM
        "cmp %[depth_limit], %%edx\n"
        "jae 2f\n"
        "cmpb $0, " AT(ZP_CALL_FUNCTION_WEIGHT) "(%%rcx)\n"
        "je 2f\n"
        "mov zp_call_self@gottpoff(%%rip), %%rdi\n"
        "mov %%fs:" AT(ZP_CALL_THREAD_POSITION) "(%%rdi), %%rsi\n"
        "movzbl " AT(ZP_CALL_FUNCTION_SLOT) "(%%rcx), %%eax\n"
        "movslq " AT(ZP_CALL_NODE_CHILDREN) "(%%rsi, %%rax, 4), %%rax\n"
        "add %%rax, %%rsi\n" /* the child */
        "mov " AT(ZP_CALL_FUNCTION_ID) "(%%rcx), %%rax\n"
        "xor %%fs:" AT(ZP_CALL_THREAD_SALT) "(%%rdi), %%rax\n"
        "cmp %%rax, " AT(ZP_CALL_NODE_KEY) "(%%rsi)\n"
        "jne 2f\n"
        "mov %%rsi, %%fs:" AT(ZP_CALL_THREAD_POSITION) "(%%rdi)\n"
        "mov " AT(ZP_CALL_NODE_COUNTERS) "(%%rsi), %%rax\n"
        "addq $1, " AT(ZP_CALL_COUNTERS_CALLS) "(%%rax)\n"
        "lea 8(%%rsp), %%rax\n"
        "mov %%rax, " AT(ZP_CALL_NODE_FRAME) "(%%rsi)\n"
        "sub zp_call_nodes(%%rip), %%rsi\n"
        "shr $7, %%rsi\n" /* its number */
        "mov %%rdx, %%rdi\n"
        "shl $4, %%rdi\n"
        "add (%%r10), %%rdi\n" /* its place on the stack */
        "mov %%rax, (%%rdi)\n"
        "mov %%esi, 8(%%rdi)\n"
        "mov -8(%%rdi), %%eax\n"
        "mov %%rdx, %%rcx\n"
        "shl $32, %%rcx\n"
        "or %%rcx, %%rax\n"
        "mov %%rax, -32(%%rsp)\n" /* the caller's position */
        "add $1, %%edx\n"
        PUBLISH RELEASE
        "shl $32, %%rdx\n"
        "lea (%%rdx, %%rsi), %%rax\n"
        "mov -32(%%rsp), %%r10\n"
        RESTORE
        "ret\n"
        "2:" RELEASE
        "1:" RESTORE
        "jmp zp_routine_enter_traced_timed"
        : : OPERANDS(ZP_ENTRY_ENTER));
}

__attribute__((naked)) void zp_routine_move_traced(void) {
    __asm__(
        CLAIM
        "mov %%rdx, %%rdi\n"
        "shl $4, %%rdi\n"
        "add (%%r10), %%rdi\n"
        "mov -8(%%rdi), %%esi\n" /* the top node */
        "mov %%rax, %%rcx\n"
        "shr $32, %%rcx\n"
        "cmp %%ecx, %%edx\n"
        "je 4f\n"
        "sub $1, %%edx\n"
        "jz 2f\n"
        "cmp %%ecx, %%edx\n"
        "jne 2f\n"
        "cmp -24(%%rdi), %%eax\n" /* its caller */
        "jne 2f\n"
        "mov %%eax, %%eax\n"
        "shl $7, %%rax\n"
        "add zp_call_nodes(%%rip), %%rax\n"
        "mov zp_call_self@gottpoff(%%rip), %%rdi\n"
        "mov %%rax, %%fs:" AT(ZP_CALL_THREAD_POSITION) "(%%rdi)\n"
        PUBLISH
        "3:" RELEASE RESTORE
        "ret\n"
        "4: cmp %[depth_limit], %%edx\n" /* there, the position may be above the top */
        "jae 2f\n"
        "cmp %%eax, %%esi\n"
        "je 3b\n"
        "2:" RELEASE
        "1:" RESTORE
        "jmp zp_routine_move_traced_timed"
        : : OPERANDS(ZP_ENTRY_EXIT));
}
// clang-format on
