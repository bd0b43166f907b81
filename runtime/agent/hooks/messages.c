/* POSIX message queues. Each message that is sent or received is a span, named for its queue. */
#include "base/text.h"
#include "features/spans/spans.h"
#include "hooks/blocking.h"

#include <fcntl.h>
#include <mqueue.h>
#include <stdarg.h>

#define NAMED_FD_LIMIT 1024
#define QUEUE_NAME_BYTES 64

typedef const struct timespec *deadline;

static char queue_names[NAMED_FD_LIMIT][QUEUE_NAME_BYTES];

static mqd_t note_name(mqd_t queue, const char *name) {
    if (queue < 0 || queue >= NAMED_FD_LIMIT) return queue;
    zp_text text = ZP_TEXT(queue_names[queue]);
    zp_text_add(&text, " ");
    zp_text_add(&text, name);
    return queue;
}

ZP_HOOK(mqd_t, mq_open, (const char *name, int flags, ...)) {
    if (!(flags & O_CREAT)) return note_name(ZP_NEXT(mq_open)(name, flags), name);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    struct mq_attr *attributes = va_arg(rest, struct mq_attr *);
    va_end(rest);
    return note_name(ZP_NEXT(mq_open)(name, flags, mode, attributes), name);
}

ZP_HOOK(mqd_t, __mq_open_2, (const char *name, int flags)) {
    return note_name(ZP_NEXT(__mq_open_2)(name, flags), name);
}

static void count_message(const char *verb, mqd_t queue) {
    zp_thread *thread = zp_thread_recording();
    if (!thread) return;
    char chars[2 * QUEUE_NAME_BYTES];
    zp_text name = ZP_TEXT(chars);
    zp_text_add(&name, verb);
    if (queue < NAMED_FD_LIMIT) zp_text_add(&name, queue_names[queue]);
    zp_span message = {.category = ZP_SPAN_MESSAGE,
                       .name = zp_span_name(ZP_SPAN_MESSAGE, name.chars, name.length)};
    zp_span_begin(thread, &message);
    zp_span_leave(thread, &message);
}

#define HOOK_MESSAGE(verb, kind, result_type, name, parameters, arguments)                         \
    ZP_HOOK(result_type, name, parameters) {                                                       \
        result_type result = ZP_WAITING(#name, ZP_WAIT_##kind, ZP_NEXT(name) arguments);           \
        if (result >= 0) count_message(verb, queue);                                               \
        return result;                                                                             \
    }

HOOK_MESSAGE("send", IO, int, mq_send,
             (mqd_t queue, const char *text, size_t size, unsigned priority),
             (queue, text, size, priority))
HOOK_MESSAGE("send", IO, int, mq_timedsend,
             (mqd_t queue, const char *text, size_t size, unsigned priority, deadline until),
             (queue, text, size, priority, until))
HOOK_MESSAGE("receive", IDLE, ssize_t, mq_receive,
             (mqd_t queue, char *text, size_t room, unsigned *priority),
             (queue, text, room, priority))
HOOK_MESSAGE("receive", IDLE, ssize_t, mq_timedreceive,
             (mqd_t queue, char *text, size_t room, unsigned *priority, deadline until),
             (queue, text, room, priority, until))
