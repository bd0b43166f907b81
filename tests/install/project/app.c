#include <stdlib.h>
#include <zprof.h>

void *volatile kept;

__attribute__((noinline)) static void forgets(void) {
    for (int i = 0; i < 7; i++) kept = malloc(100);
}

int main(void) {
    zprof_resume();
    forgets();
    return kept == NULL;
}
