/* What zprof asks of LLDB itself, by commands that the editor never sees. The selected thread and
 * the numbering of results ($0, $1) are left as they were, and no other thread ever runs. */
#ifndef ZP_DAP_LLDB_H
#define ZP_DAP_LLDB_H

#include "dap/proxy.h"

typedef struct {
    zp_dap_proxy *proxy;
    char escape[32]; /* what marks an expression as a command */
    pid_t pid;       /* as zp_lldb_find_process last saw it */
} zp_lldb;

/* Changes the arguments of a launch or an attach so that LLDB passes the sampling signal on in
 * silence, and does not step into the agent. */
void zp_lldb_prepare(zp_lldb *lldb, json_object *arguments);

typedef struct {
    pid_t pid; /* 0 before there is a process */
    bool is_stopped, has_ended;
} zp_lldb_process;

zp_lldb_process zp_lldb_find_process(zp_lldb *lldb);

/* Has a stopped process carry out its pending order. It is a zp_order's `wake`, for a zp_lldb. */
bool zp_lldb_wake(void *context, ecoprof_error *error);

/* LLDB gets memory for expressions by stepping the first thread through an mmap. If a signal is
 * pending there, it takes the call's number for an address, and every later expression fails. So
 * this drops a sample's signal that is pending there, in a stopped process. */
void zp_lldb_clear_first_thread(zp_lldb *lldb);

/* A sample may also come between two such steps. So this has LLDB get its memory, which it then
 * reuses, while a new process is still at its entry and is not yet sampled. */
void zp_lldb_reserve_memory(zp_lldb *lldb);

/* Whether LLDB passes the sampling signal on to the program, or drops it. */
void zp_lldb_pass_samples(zp_lldb *lldb, bool passes);

#endif
