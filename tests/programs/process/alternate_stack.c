/* A handler works and allocates on a small alternate stack, with a guard page below it. A sample
 * there could overflow the stack, so the handler's time goes to the code that it interrupted.
 * routes: plugin cc preload
 * expect: total("allocs", "on_signal") == 100
 * expect: near(total("time", "main"), 210_000)
 * expect: warns("SIGURG was blocked")
 */
#include "case.h"
#include <sys/mman.h>

FRAME void on_signal(int number) {
    CHURN(100, number);
    SPIN_MS(200);
}

int main(void) {
    size_t page_bytes = getpagesize(), stack_bytes = 16384;
    char *area = mmap(NULL, page_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(area, page_bytes, PROT_NONE) == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = area + page_bytes, .ss_size = stack_bytes}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    SPIN_MS(10); /* long enough for perf events to start */
    raise(SIGUSR1);
}
