/* What a program can tell zprof. It needs no macro and no link flag, in C or C++, and without the
 * plugin it leaves no code and no symbol. */
#ifndef ZPROF_H
#define ZPROF_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Leaves one function without call probes; its time and its callees go to its caller.
 *
 *     ZPROF_SKIP static int hash(const char *key) { ... }
 *
 * It borrows XRay's mark, the only one that reaches the plugin and changes no code. */
#ifdef __clang__
#define ZPROF_SKIP __attribute__((xray_never_instrument))
#else
#define ZPROF_SKIP
#endif

typedef struct zprof_snapshot_info {
    unsigned uid;
    const char *title; /* lasts as long as the process */
    size_t block_count, live_bytes;
} zprof_snapshot_info;

typedef enum {
    ZPROF_TASK,
    ZPROF_JOB,
    ZPROF_MESSAGE,
    ZPROF_QUERY,
    ZPROF_REQUEST,
    ZPROF_CALL /* only in events: a call of a function that has probes */
} zprof_category;

/* What a tap gets. Times are nanoseconds since the run began. */
typedef struct {
    uint64_t id;      /* unique in the process, and the same on entry and on exit */
    const char *name; /* lasts as long as the process */
    zprof_category category;
    unsigned depth;  /* the calls and spans around it */
    unsigned thread; /* numbered in order of creation, from 0 */
    uint64_t start;
    uint64_t end, duration; /* 0 on entry */
} zprof_event;

typedef void zprof_tap_function(const zprof_event *event);

/* Names that end in _ are not for programs. Each call below goes through the functions that
 * zprof_api_() returns: none, unless the plugin has changed it and the program is being profiled.
 * Members are only ever appended. */
struct zprof_functions_ {
    void (*arena_alloc)(const void *arena, const void *block, size_t size, const char *type);
    void (*arena_free)(const void *arena, const void *block);
    void (*arena_reset)(const void *arena);
    void (*pause)(void);
    void (*resume)(void);
    int (*dump)(const char *path);
    unsigned (*snapshot_take)(const char *title);
    size_t (*snapshot_count)(void);
    int (*snapshot_get)(size_t index, zprof_snapshot_info *info);
    int (*snapshot_find)(unsigned uid, zprof_snapshot_info *info);
    int (*snapshot_serialize)(unsigned uid, const char *path);
    int (*snapshot_delete)(unsigned uid);
    void (*snapshot_delete_all)(void);
    void (*span_begin)(zprof_category category, const char *name, const void *scope);
    void (*span_end)(const void *scope);
    void (*tap)(const char *glob, zprof_tap_function *on_enter, zprof_tap_function *on_exit,
                void (*file)(void));
    void (*on_start)(void (*start)(void));
    void (*on_end)(void (*end)(void), void (*file)(void));
    void (*end_file)(void (*file)(void));
};

#if defined(__clang__)
#define ZPROF_INLINE_ static __inline__ __attribute__((always_inline, nodebug, unused)) ZPROF_SKIP
ZPROF_INLINE_ const struct zprof_functions_ *zprof_api_(void) __asm__("__zprof_api");
ZPROF_INLINE_ char zprof_scope_begin_(zprof_category, const char *,
                                      char *) __asm__("__zprof_scope");
ZPROF_INLINE_ void zprof_tap_(const char *, zprof_tap_function *,
                              zprof_tap_function *) __asm__("__zprof_tap");
#elif defined(__GNUC__)
#define ZPROF_INLINE_ static __inline__ __attribute__((always_inline, unused))
#else
#define ZPROF_INLINE_ static inline
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define ZPROF_NULL_ nullptr
#else
#define ZPROF_NULL_ NULL
#endif

ZPROF_INLINE_ const struct zprof_functions_ *zprof_api_(void) {
    return ZPROF_NULL_;
}

/* These two stop and start the recording of every thread, to profile one phase. They do not nest.
 * With ZPROF=paused in its environment a program starts paused. */

ZPROF_INLINE_ void zprof_pause(void) {
    if (zprof_api_()) zprof_api_()->pause();
}

ZPROF_INLINE_ void zprof_resume(void) {
    if (zprof_api_()) zprof_api_()->resume();
}

/* Writes the profile so far to `path`, or with NULL to the usual output, and records on. Returns 0,
 * or -1 if the program is being profiled and the file could not be written. */
ZPROF_INLINE_ int zprof_dump(const char *path) {
    return zprof_api_() ? zprof_api_()->dump(path) : 0;
}

/* A span is a piece of work that is counted, and shown on the timeline. `name` is copied; that of a
 * query loses its literals. An end is for the thread's innermost span that began this way. */

ZPROF_INLINE_ void zprof_span_begin(zprof_category category, const char *name) {
    if (zprof_api_()) zprof_api_()->span_begin(category, name, ZPROF_NULL_);
}

ZPROF_INLINE_ void zprof_span_end(void) {
    if (zprof_api_()) zprof_api_()->span_end(ZPROF_NULL_);
}

/* A declaration: the span lasts until its block is left, in whatever way. */
#define ZPROF_SPAN(category, name) ZPROF_SPAN_(ZPROF_UNIQUE_(zprof_span_), category, name)

/* These three stand outside any function, and linking their file installs them.
 *
 * A tap's functions, of which either may be NULL, run on the entry and on the exit of each span and
 * probed call whose name matches the glob, on that thread. What they call is not tapped. The others
 * take no argument: one runs with the file's constructors, and one at exit or dlclose, after the
 * last event of the file's taps and before its destructors. */
#define ZPROF_TAP(glob, on_enter, on_exit) ZPROF_INSTALL_(zprof_tap_(glob, on_enter, on_exit))
#define ZPROF_ON_START(function) ZPROF_INSTALL_(zprof_on_start_(function))
#define ZPROF_ON_END(function) ZPROF_INSTALL_(zprof_on_end_(function))

/* A program's own allocator reports its blocks with these. `arena` is any address that tells it
 * from the others. `type` is copied, and may be NULL. A NULL block is ignored, and so is a free of
 * one that is not live. A block that is handed out again counts as freed. */

ZPROF_INLINE_ void zprof_arena_alloc(const void *arena, const void *block, size_t size,
                                     const char *type) {
    if (zprof_api_()) zprof_api_()->arena_alloc(arena, block, size, type);
}

ZPROF_INLINE_ void zprof_arena_free(const void *arena, const void *block) {
    if (zprof_api_()) zprof_api_()->arena_free(arena, block);
}

/* Frees all the arena's blocks. */
ZPROF_INLINE_ void zprof_arena_reset(const void *arena) {
    if (zprof_api_()) zprof_api_()->arena_reset(arena);
}

/* Takes a heap snapshot, which becomes part of the profile. It returns once the process has been
 * copied, and the copy scans the heap meanwhile. Returns a uid, or 0 if it failed or the program is
 * not being profiled. `title` is copied, and may be NULL. A signal handler may call it. */
ZPROF_INLINE_ unsigned zprof_snapshot_take(const char *title) {
    return zprof_api_() ? zprof_api_()->snapshot_take(title) : 0;
}

/* The rest first wait for a scan that is under way, and know only the snapshots that succeeded and
 * were not deleted. Those that return an int give 0, or -1 for a wrong index or uid. */

ZPROF_INLINE_ size_t zprof_snapshot_count(void) {
    return zprof_api_() ? zprof_api_()->snapshot_count() : 0;
}

ZPROF_INLINE_ int zprof_snapshot_get(size_t index, zprof_snapshot_info *info) {
    return zprof_api_() ? zprof_api_()->snapshot_get(index, info) : -1;
}

ZPROF_INLINE_ int zprof_snapshot_find(unsigned uid, zprof_snapshot_info *info) {
    return zprof_api_() ? zprof_api_()->snapshot_find(uid, info) : -1;
}

/* Writes a profile that has this snapshot and no other; or, if `path` ends in .heapsnapshot, a file
 * for Chrome DevTools. Also -1 if it cannot be written. */
ZPROF_INLINE_ int zprof_snapshot_serialize(unsigned uid, const char *path) {
    return zprof_api_() ? zprof_api_()->snapshot_serialize(uid, path) : -1;
}

ZPROF_INLINE_ int zprof_snapshot_delete(unsigned uid) {
    return zprof_api_() ? zprof_api_()->snapshot_delete(uid) : -1;
}

ZPROF_INLINE_ void zprof_snapshot_delete_all(void) {
    if (zprof_api_()) zprof_api_()->snapshot_delete_all();
}

/* What the macros are made of. */

#define ZPROF_JOIN_(first, second) first##second
#define ZPROF_EXPAND_JOIN_(first, second) ZPROF_JOIN_(first, second)
#define ZPROF_UNIQUE_(stem) ZPROF_EXPAND_JOIN_(stem, __COUNTER__)
#define ZPROF_INSTALL_(call) ZPROF_INSTALL_AS_(ZPROF_UNIQUE_(zprof_installs_), call)

#if !defined(__GNUC__)
#define ZPROF_SPAN_(variable, category, name) (void)0
#define ZPROF_INSTALL_AS_(installer, call) struct zprof_functions_
#else
#define ZPROF_SPAN_(variable, category, name)                                                      \
    char variable __attribute__((cleanup(zprof_scope_end_), unused)) =                             \
        zprof_scope_begin_(category, name, &variable)
#if !defined(__clang__)
#define ZPROF_INSTALL_AS_(installer, call)                                                         \
    ZPROF_INLINE_ void installer(void) {                                                           \
        call;                                                                                      \
    }                                                                                              \
    struct zprof_functions_
#elif defined(__cplusplus)
/* An initializer, so that it runs after those above it in the file. */
#define ZPROF_INSTALL_AS_(installer, call)                                                         \
    static const char installer __attribute__((unused)) = (call, 0)
#else
#define ZPROF_INSTALL_AS_(installer, call)                                                         \
    static __attribute__((constructor)) ZPROF_SKIP void installer(void) {                          \
        call;                                                                                      \
    }                                                                                              \
    struct zprof_functions_
#endif
#endif

ZPROF_INLINE_ char zprof_scope_begin_(zprof_category category, const char *name, char *scope) {
    if (zprof_api_()) zprof_api_()->span_begin(category, name, scope);
    return 0;
}

ZPROF_INLINE_ void zprof_scope_end_(char *scope) {
    if (zprof_api_()) zprof_api_()->span_end(scope);
}

/* Each file has its own, so its address stands for the file. */
ZPROF_INLINE_ void zprof_end_file_(void) {
    if (zprof_api_()) zprof_api_()->end_file(zprof_end_file_);
}

ZPROF_INLINE_ void zprof_tap_(const char *glob, zprof_tap_function *on_enter,
                              zprof_tap_function *on_exit_) {
    if (zprof_api_() && atexit(zprof_end_file_) == 0)
        zprof_api_()->tap(glob, on_enter, on_exit_, zprof_end_file_);
}

ZPROF_INLINE_ void zprof_on_start_(void (*start)(void)) {
    if (zprof_api_()) zprof_api_()->on_start(start);
}

ZPROF_INLINE_ void zprof_on_end_(void (*end)(void)) {
    if (zprof_api_() && atexit(zprof_end_file_) == 0) zprof_api_()->on_end(end, zprof_end_file_);
}

#endif
