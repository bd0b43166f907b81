/* ZPROF_CHECK_WALKS does notice a wrong mark: this function keeps one value in its own.
 * routes: preload
 * cflags: -fno-omit-frame-pointer
 * env: ZPROF_CHECK_WALKS=1
 * expect: warns("ZPROF_CHECK_WALKS found")
 * expect: [total("allocs", caller) for caller in ("left", "right")] == [10, 10]
 */
#include "case.h"

FRAME void forges(void) {
#ifdef __aarch64__
    long mark[2]; /* too large for the gap above the frame pointer */
    __asm__ volatile(
        "mov x9, #0x726b; movk x9, #0x7a6d, lsl 16; str x9, %0; mov x9, #-1; str x9, %0"
        : "=m"(mark)
        :
        : "x9");
#else
    long mark;
    __asm__ volatile("movq $0x7a6d726b, %0; movq $-1, %0" : "=m"(mark));
#endif
    free(KEEP((char *)malloc(8)));
    __asm__ volatile("" : : "m"(mark));
}

FRAME void left(void) {
    TIMES(10) forges();
}

FRAME void right(void) {
    TIMES(10) forges(), (void)KEEP(&errno);
}

int main(void) { left(), right(); }
