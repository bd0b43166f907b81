/* A message counts where it is sent and where it is received; a call that fails does not.
 * routes: plugin preload
 * expect: total("messages", "main", "produces") == 6 and total("messages", "consumes") == 4
 * expect: report()["subsystems"]["messages"] == 10
 * expect: sorted(span["name"].rstrip("0123456789") for span in report()["spans"])
 *     == ["receive /zprof-test-", "send /zprof-test-"]
 */
#include "case.h"

#include <mqueue.h>

static const struct timespec long_ago;

FRAME void produces(mqd_t queue) {
    TIMES(3)
        REQUIRE(mq_send(queue, "a", 1, 0) == 0 && mq_timedsend(queue, "b", 1, 0, &long_ago) == 0);
    REQUIRE(mq_send(queue, "c", 1, 0) == -1 && errno == EAGAIN);
}

FRAME void consumes(mqd_t queue) {
    char text[8];
    TIMES(2)
        REQUIRE(mq_receive(queue, text, 8, NULL) == 1 && *text == 'a' &&
                mq_timedreceive(queue, text, 8, NULL, &long_ago) == 1);
    REQUIRE(mq_receive(queue, text, 1, NULL) == -1 && errno == EMSGSIZE);
}

int main(void) {
    char name[32];
    snprintf(name, sizeof name, "/zprof-test-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL | O_NONBLOCK, 0600,
                          &(struct mq_attr){.mq_maxmsg = 6, .mq_msgsize = 8});
    REQUIRE(queue >= 0 && mq_unlink(name) == 0);
    produces(queue), consumes(queue);
}
