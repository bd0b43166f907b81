/* Writes a Chrome trace of every call and span, with nothing but the taps of zprof.h.
 * Linking this file is the whole set-up, and without the plugin it leaves no code:
 *
 *     zprof cc --profile-calls -O2 app.c trace_tap.c -o app && ./app
 *
 * Then open tap-trace.json in Perfetto or speedscope. */
#include <stdio.h>
#include <zprof.h>

static FILE *trace;
static const char *separator = "";

static void open_trace(void) {
    trace = fopen("tap-trace.json", "w");
    if (trace)
        fputs("{\"traceEvents\": [", trace);
    else
        perror("tap-trace.json");
}

static void write_escaped(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            fprintf(trace, "\\u%04x", *at);
        else
            fputc(*at, trace);
    }
}

/* An exit knows when it began, so one "complete" event says it all. */
static void write_event(const zprof_event *event) {
    static const char *const categories[] = {"task", "job", "message", "query", "request", "call"};
    if (!trace) return;
    flockfile(trace); /* taps run on the thread of their event */
    fprintf(trace, "%s\n{\"ph\": \"X\", \"pid\": 1, \"tid\": %u, \"ts\": %.3f, \"dur\": %.3f, ",
            separator, event->thread + 1, (double)event->start / 1e3,
            (double)event->duration / 1e3);
    fprintf(trace, "\"cat\": \"%s\", \"name\": \"", categories[event->category]);
    write_escaped(event->name);
    fputs("\"}", trace);
    separator = ",";
    funlockfile(trace);
}

static void close_trace(void) {
    if (!trace) return;
    fputs("\n]}\n", trace);
    if (fclose(trace) != 0) perror("tap-trace.json");
}

ZPROF_ON_START(open_trace);
ZPROF_TAP("*", NULL, write_event);
ZPROF_ON_END(close_trace);
