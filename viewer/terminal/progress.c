/* A separate thread redraws the progress line on a timer, so analyses need no progress calls. */
#include "terminal/progress.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "containers/array.h"
#include "terminal/style.h"
#include "terminal/text.h"

#define TICK_NS 100000000L
#define TICKS_PER_SECOND 10
#define SILENT_TICKS TICKS_PER_SECOND
#define COLUMNS_AROUND_WORDS 12

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static pthread_t drawer;
static char *words; /* NULL unless the drawer is to go on */

/* Returns the columns that the line takes, padding over the last one included. */
static int draw(unsigned tick, int last_width) {
    if (tcgetpgrp(STDERR_FILENO) != getpgrp()) return last_width;
    char *fitted = zp_text_keep_start(words, zp_style_of(stderr).width - COLUMNS_AROUND_WORDS);
    char *line = zp_format("%c %s  %u s", "|/-\\"[tick % 4], fitted, tick / TICKS_PER_SECOND);
    int width = (int)zp_text_width(line), padding = last_width > width ? last_width - width : 0;
    fprintf(stderr, "\r%s%*s", line, padding, "");
    free(line);
    free(fitted);
    return width + padding;
}

static void *keep_drawing(void *unused) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    int width = 0;
    pthread_mutex_lock(&lock);
    for (unsigned tick = 0; words; tick++) {
        if (tick >= SILENT_TICKS) width = draw(tick, width);
        next.tv_nsec += TICK_NS;
        next.tv_sec += next.tv_nsec / (TICK_NS * TICKS_PER_SECOND);
        next.tv_nsec %= TICK_NS * TICKS_PER_SECOND;
        pthread_cond_clockwait(&stopped, &lock, CLOCK_MONOTONIC, &next);
    }
    pthread_mutex_unlock(&lock);
    if (width) fprintf(stderr, "\r%*s\r", width, "");
    return unused;
}

/* Takes `text`, and returns whether there were words before. */
static bool replace_words(char *text) {
    pthread_mutex_lock(&lock);
    bool had_words = words != NULL;
    free(words);
    words = text;
    pthread_mutex_unlock(&lock);
    return had_words;
}

void zp_progress_show(const char *format, ...) {
    if (!isatty(STDERR_FILENO)) return;
    va_list arguments;
    va_start(arguments, format);
    char *raw = zp_format_list(format, arguments);
    va_end(arguments);
    if (!replace_words(zp_text_printable(raw)) && pthread_create(&drawer, NULL, keep_drawing, NULL))
        replace_words(NULL);
    free(raw);
}

void zp_progress_stop(void) {
    if (!replace_words(NULL)) return;
    pthread_cond_signal(&stopped);
    pthread_join(drawer, NULL);
}

void zp_progress_make_way_for(FILE *out) {
    struct stat status;
    if (fstat(fileno(out), &status) != 0 || !S_ISREG(status.st_mode)) zp_progress_stop();
}
