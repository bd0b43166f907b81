/* LLDB takes a thread off a breakpoint by a single step. A sample's signal in that step would send
 * it into the handler, and from there back to the breakpoint, where it would stop a second time. So
 * samples are dropped from a request to resume until those threads have moved on. */
#include "dap/server.h"

#include <stdlib.h>

#include "cli/messages.h"
#include "containers/strings.h"
#include "dap/requests.h"
#include "dap/task.h"
#include "driver/files.h"
#include "driver/words.h"

/* Distributions install lldb-dap with its version in its name. Before 18 it had another name. */
#define OLDEST_VERSION 18
#define NEWEST_VERSION 40

typedef struct {
    pid_t tid;
    uint64_t cpu_ns;
} halted_thread;

typedef struct {
    zp_dap_proxy proxy;
    zp_debuggee debuggee;
    ZP_ARRAY(halted_thread) halted;          /* by the last stop, for reasons of their own */
    enum { UNSEEN, STOPPED, RUNNING } state; /* as the editor was last told */
    bool knows_process, drops_samples;
} server;

static void prepare_run(server *self, json_object *arguments, bool is_launch) {
    if (!json_object_is_type(arguments, json_type_object)) return;
    zp_lldb_prepare(&self->debuggee.lldb, arguments);
    if (is_launch) zp_debuggee_prepare_launch(&self->debuggee, arguments);
}

static void prepare_to_resume(server *self) {
    if (self->state != STOPPED) return;
    for (size_t i = 0; i < self->halted.count; i++)
        self->halted.items[i].cpu_ns = zp_dap_task_cpu_ns(self->halted.items[i].tid);
    zp_lldb_pass_samples(&self->debuggee.lldb, false);
    self->drops_samples = true;
}

static bool on_idle(void *context) {
    server *self = context;
    if (!self->drops_samples) return false;
    for (size_t i = 0; i < self->halted.count; i++)
        if (!zp_dap_task_has_moved_on(self->halted.items[i].tid, self->halted.items[i].cpu_ns))
            return true;
    self->drops_samples = false;
    zp_lldb_pass_samples(&self->debuggee.lldb, true);
    return false;
}

static void prepare_to_evaluate(server *self) {
    if (self->state != STOPPED) return;
    if (!self->knows_process) zp_lldb_find_process(&self->debuggee.lldb);
    self->knows_process = true;
    zp_lldb_clear_first_thread(&self->debuggee.lldb);
}

static json_object *on_request(void *context, json_object *request) {
    server *self = context;
    const char *command = zp_dap_text(request, "command");
    json_object *arguments = json_object_object_get(request, "arguments");
    if (zp_starts_with(command, ZP_DAP_REQUEST_PREFIX)) {
        /* An order to a running program is the same signal. */
        if (self->drops_samples) zp_lldb_pass_samples(&self->debuggee.lldb, true);
        self->drops_samples = false;
        return zp_dap_answer(&self->debuggee, request);
    }
    /* Showing a variable may evaluate too. */
    prepare_to_evaluate(self);
    if (zp_dap_is(request, "command", "configurationDone") && self->debuggee.launch_time)
        zp_lldb_reserve_memory(&self->debuggee.lldb);
    if (zp_word_matches(command, "launch attach"))
        prepare_run(self, arguments, zp_dap_is(request, "command", "launch"));
    if (zp_dap_is(request, "command", "restart"))
        prepare_run(self, json_object_object_get(arguments, "arguments"),
                    self->debuggee.launch_time != 0);
    if (zp_word_matches(command, "continue next stepIn stepOut")) prepare_to_resume(self);
    return NULL;
}

static void collect(server *self) {
    ecoprof_error error;
    if (!zp_debuggee_collect(&self->debuggee, &error))
        zp_dap_proxy_tell(&self->proxy, "%s", error.message);
}

/* A thread whose sample was being dropped just as the program stopped is reported too. Returns
 * whether the editor needs this event: that of the thread in focus may be the only one. */
static bool hide_sample(json_object *stop) {
    if (!zp_starts_with(zp_dap_text(stop, "description"), "signal SIGURG")) return true;
    json_object_object_del(stop, "description");
    zp_dap_set_text(stop, "reason", "step");
    return !zp_dap_flag(stop, "preserveFocusHint");
}

static bool on_news(void *context, json_object *message) {
    server *self = context;
    /* LLDB repeats this event when the agent starts `zprof finish`. */
    if (zp_dap_is(message, "event", "continued")) {
        if (self->state == RUNNING) return false;
        self->state = RUNNING;
    }
    if (zp_dap_is(message, "event", "stopped")) {
        json_object *body = json_object_object_get(message, "body");
        if (!hide_sample(body)) return false;
        if (self->state != STOPPED) self->halted.count = 0;
        self->state = STOPPED;
        self->knows_process = false;
        int64_t tid = zp_dap_number(body, "threadId");
        ZP_PUSH(&self->halted, (halted_thread){.tid = (pid_t)tid});
    }
    /* An editor may kill its adapter as soon as it has the answer to a disconnect. */
    if (zp_dap_is(message, "event", "exited") ||
        zp_word_matches(zp_dap_text(message, "command"), "disconnect restart"))
        collect(self);
    return true;
}

static char *find_adapter(ecoprof_error *error) {
    char *path = zp_program_find("lldb-dap", NULL);
    for (int version = NEWEST_VERSION; !path && version >= OLDEST_VERSION; version--) {
        char *name = zp_format("lldb-dap-%d", version);
        path = zp_program_find(name, NULL);
        free(name);
    }
    if (!path)
        ecoprof_fail(error, "cannot find lldb-dap on PATH; install it (apt install lldb-19), or "
                            "give its path: zprof dap PATH");
    return path;
}

int zp_dap_serve(char *const *adapter_words) {
    server self = {.proxy.hooks = {on_request, on_news, on_idle, &self},
                   .debuggee.lldb = {.proxy = &self.proxy, .escape = "`"}};
    ecoprof_error error;
    char *found[] = {*adapter_words ? NULL : find_adapter(&error), NULL};
    if (!*adapter_words) adapter_words = *found ? found : NULL;
    int status = ZP_EXIT_DONE;
    if (!zp_dap_proxy_run(&self.proxy, adapter_words, &error))
        status = zp_say_failed("%s", error.message);
    if (!zp_debuggee_collect(&self.debuggee, &error)) status = zp_say_failed("%s", error.message);
    zp_debuggee_free(&self.debuggee);
    free(self.halted.items);
    free(*found);
    return self.proxy.has_seen_fault ? ZP_EXIT_FAILED : status;
}
