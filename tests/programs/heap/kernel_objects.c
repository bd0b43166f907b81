/* Blocks that only the kernel, or an unusual mapping, points to. A deleted timer holds nothing.
 * routes: plugin preload
 * env: ZPROF_HEAP=1
 * expect: total("live-blocks", "holds") == 7
 * expect: total("leaked-blocks", "holds") == 0
 * expect: total("leaked-blocks", "loses") == 1
 * expect: warns("io_uring or AIO")
 */
#include "case.h"
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static timer_t timer_with(void *data) {
    struct sigevent event = {.sigev_value.sival_ptr = data, .sigev_signo = SIGUSR1};
    timer_t timer;
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    return timer;
}

static void **zeros(int sharing) {
    return mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, sharing, open("/dev/zero", O_RDWR), 0);
}

FRAME void holds(void) {
    timer_with(malloc(10));
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL) == 0);
    zeros(MAP_PRIVATE)[9000] = malloc(20);
    zeros(MAP_SHARED)[9000] = malloc(30);

    void **end = sbrk(0);
    REQUIRE(brk(end + 512) == 0);
    end[100] = malloc(40);

    int ring = (int)syscall(SYS_io_uring_setup, 8, &(struct io_uring_params){0});
    struct iovec buffer = {malloc(50), 50};
    REQUIRE(syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, &buffer, 1) == 0);

    aio_context_t context = 0;
    struct iocb request = {.aio_data = (size_t)malloc(60),
                           .aio_fildes = open("/proc/self/exe", O_RDONLY)};
    REQUIRE(syscall(SYS_io_setup, 4, &context) == 0);
    REQUIRE(syscall(SYS_io_submit, context, 1, &(struct iocb *){&request}) == 1);
}

FRAME void loses(void) { timer_delete(timer_with(malloc(70))); }

int main(void) { holds(), loses(); }
