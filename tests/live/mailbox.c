/* mailbox RECORDING peek: prints whether a request is pending.
 * mailbox RECORDING send N: sends command N with nonsense in every field, and prints the result. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/recording.h"

int main(int count, char **words) {
    zp_recording_header *header =
        mmap(NULL, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED, open(words[1], O_RDWR), 0);
    if (header == MAP_FAILED) return 1;
    zp_control_mailbox *mailbox = &header->control;
    if (count < 4) return printf("%d\n", mailbox->is_pending) < 0;
    memset(&mailbox->request, 'x', sizeof mailbox->request);
    mailbox->request.command = (uint32_t)strtoul(words[3], NULL, 10);
    mailbox->answered_serial = 0;
    mailbox->is_pending = 'x';
    for (; !mailbox->answered_serial; usleep(1000))
        if (sigqueue((pid_t)header->pid, SIGURG,
                     (union sigval){.sival_ptr = (void *)ZP_CONTROL_TAG}))
            return 1;
    return printf("%u\n", mailbox->result) < 0;
}
