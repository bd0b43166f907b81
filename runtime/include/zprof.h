/* What a program can tell zprof. It needs no macro and no link flag, in C or C++, and without the
 * plugin it leaves no code and no symbol. */
#ifndef ZPROF_H
#define ZPROF_H

#include <stddef.h>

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

/* Names that end in _ are not for programs. Each call below goes through the functions that
 * zprof_api_() returns: none, unless the plugin has changed it and the program is being profiled.
 * Members are only ever appended. */
struct zprof_api_ {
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
};

#if defined(__clang__)
#define ZPROF_INLINE_ static __inline__ __attribute__((always_inline, nodebug, unused)) ZPROF_SKIP
ZPROF_INLINE_ const struct zprof_api_ *zprof_api_(void) __asm__("__zprof_api");
#elif defined(__GNUC__)
#define ZPROF_INLINE_ static __inline__ __attribute__((always_inline, unused))
#else
#define ZPROF_INLINE_ static inline
#endif

ZPROF_INLINE_ const struct zprof_api_ *zprof_api_(void) {
#if defined(__cplusplus) && __cplusplus >= 201103L
    return nullptr;
#else
    return NULL;
#endif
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

#endif
