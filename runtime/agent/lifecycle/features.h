/* The table that tells each feature what is happening to the process and its threads. A new feature
 * is a folder in features/ and a row in features.c. A row leaves out what it does not need.
 *
 * All but `start`, `ready` and `attach` may be called in a signal handler. */
#ifndef ZP_AGENT_LIFECYCLE_FEATURES_H
#define ZP_AGENT_LIFECYCLE_FEATURES_H

#include "abi/probes.h"
#include "core/process/thread.h"
#include "core/record/recording.h"

typedef struct {
    /* Reads its settings, takes its memory and adds its part to the slots. There is no recording
     * yet. It returns false if there is no memory, and the agent then stays off. Each `zprof
     * attach` calls it again, with other settings and with the memory wiped as after a fork. */
    bool (*start)(void);
    /* There is a new recording: the first, or that of a forked child. */
    void (*open)(void);
    /* The first recording is open, and the settings can still be read. */
    void (*ready)(void);
    /* A binary that the pass compiled was loaded. */
    void (*attach)(zp_probe_table *table);

    /* A slot is being given to a new thread, which may not exist yet. */
    void (*enrol)(zp_thread *thread);
    /* In the creator, just before it creates the thread. */
    void (*create_thread)(zp_thread *creator, zp_thread *created);
    /* In the thread, with signals blocked. */
    void (*begin_thread)(zp_thread *thread);
    /* In the thread, once in each round of key destructors, between which the program may run. */
    void (*end_thread)(zp_thread *thread);
    /* In the thread, after the last round. */
    void (*retire_thread)(zp_thread *thread);
    /* The slot is taken from its thread, which may be gone. Gives back what the kernel holds. */
    void (*vacate_slot)(zp_thread *thread);

    /* Every frame below `stack_pointer` is gone: an exception was caught there, or longjmp goes
     * there. Only a program with call probes or scoped spans is watched for this. */
    void (*unwind_to)(uintptr_t stack_pointer);
    /* See zp_features_take_signal and zp_features_hold_signal. */
    bool (*take_signal)(const siginfo_t *info, ucontext_t *context);
    void (*hold_signal)(zp_thread *thread, bool is_held);
    /* The whole process was paused or resumed. */
    void (*pause)(bool is_paused);

    /* In a forked child, which has no recording yet. */
    void (*fork)(void);
    /* Returns true if a forked child has recorded enough to deserve a profile before its exec. */
    bool (*before_exec)(void);
    /* The process is ending, and its threads still record. The caller's live stack starts at `sp`.
     */
    void (*before_exit)(uintptr_t sp);
    /* The recording is about to be read. After an exec that fails, it goes on. */
    void (*close)(zp_ending ending);
} zp_feature;

ZP_INTERNAL const zp_feature zp_features[];
ZP_INTERNAL const size_t zp_feature_count;

#define ZP_EACH_FEATURE_WITH(event, feature)                                                       \
    for (const zp_feature *(feature) = zp_features; (feature) < zp_features + zp_feature_count;    \
         (feature)++)                                                                              \
        if ((feature)->event)

/* ZP_TELL_FEATURES(event, its arguments), in the order of the rows. */
#define ZP_TELL_FEATURES(event, ...) ZP_EACH_FEATURE_WITH(event, told) told->event(__VA_ARGS__)

#endif
