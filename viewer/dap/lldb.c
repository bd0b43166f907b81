#include "dap/lldb.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/control.h"
#include "abi/processor.h"
#include "containers/strings.h"
#include "dap/task.h"
#include "driver/words.h"

/* One thread runs, past any breakpoint, for at most a minute. A void result takes no $ name. */
#define CALL "expression -l c -a false -i true -u true -t 60000000 -- "
#define WORDS_PER_THREAD (sizeof(zp_control_thread) / sizeof(uint64_t))
#define DROP_ATTEMPTS 5

void zp_lldb_prepare(zp_lldb *lldb, json_object *arguments) {
    if (zp_dap_member(arguments, "commandEscapePrefix", json_type_string))
        snprintf(lldb->escape, sizeof lldb->escape, "%s",
                 zp_dap_text(arguments, "commandEscapePrefix"));
    /* With the ?, a command that succeeds prints nothing. The user's own come after these. */
    json_object *commands = json_object_new_array();
    json_object_array_add(
        commands, json_object_new_string("?process handle -p true -s false -n false SIGURG"));
    json_object_array_add(
        commands, json_object_new_string(
                      "?settings append target.process.thread.step-avoid-libraries libzprof.so"));
    json_object *given = zp_dap_member(arguments, "initCommands", json_type_array);
    for (size_t i = 0; given && i < json_object_array_length(given); i++)
        json_object_array_add(commands, json_object_get(json_object_array_get_idx(given, i)));
    json_object_object_add(arguments, "initCommands", commands);
}

/* Returns what the command printed, less the echo of itself, for free(). */
__attribute__((format(printf, 2, 3))) static char *run(zp_lldb *lldb, const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *command = zp_format_list(format, list);
    va_end(list);
    char *expression = zp_format("%s%s", lldb->escape, command);
    json_object *arguments = json_object_new_object();
    zp_dap_set_text(arguments, "expression", expression);
    zp_dap_set_text(arguments, "context", "repl");
    json_object *response = zp_dap_proxy_ask(lldb->proxy, zp_dap_request("evaluate", arguments));
    const char *printed = zp_dap_text(json_object_object_get(response, "body"), "result");
    const char *echo = strstr(printed, command);
    if (echo && echo < strchrnul(printed, '\n')) printed = echo + strlen(command);
    char *output = zp_format("%s%s", printed, zp_dap_text(response, "message"));
    json_object_put(response);
    free(expression);
    free(command);
    return output;
}

/* 0 if `label` is not in the text. `rest` may be NULL. */
static uint64_t number_after(const char *text, const char *label, int base, char **rest) {
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), rest, base) : 0;
}

/* The bare packet makes the same step, which swallows the signal, but LLDB keeps no result. Returns
 * false where LLDB's server has no such step, as on aarch64. LLDB then calls libc's mmap. */
static bool ask_for_no_memory(zp_lldb *lldb) {
    char *output = run(lldb, "process plugin packet send _M0,r");
    bool is_known = !strstr(output, "UNIMPLEMENTED");
    free(output);
    return is_known;
}

void zp_lldb_clear_first_thread(zp_lldb *lldb) {
    for (int i = 0; i < DROP_ATTEMPTS && lldb->pid && zp_dap_task_has_sample_pending(lldb->pid);
         i++) {
        if (!zp_lldb_find_process(lldb).is_stopped) return;
        if (!ask_for_no_memory(lldb)) return;
    }
}

void zp_lldb_reserve_memory(zp_lldb *lldb) {
    /* libc is not loaded yet, and after one failure LLDB would run no expression at all. */
    if (!ask_for_no_memory(lldb)) return;
    free(run(lldb,
             CALL "static char zprof_room[1 << 20]; static const char zprof_text[1 << 16] = "
                  "{1}; %s\"r\"(zprof_room), \"r\"(zprof_text))",
             zp_own_processor()->padding));
}

zp_lldb_process zp_lldb_find_process(zp_lldb *lldb) {
    char *output = run(lldb, "process status"), *state = output;
    zp_lldb_process process = {.pid = (pid_t)number_after(output, "Process ", 10, &state)};
    process.is_stopped = process.pid && zp_starts_with(state, " stopped");
    lldb->pid = process.pid;
    process.has_ended = process.pid && zp_starts_with(state, " exited");
    free(output);
    return process;
}

typedef struct {
    ZP_ARRAY(uint64_t) tids;
    uint64_t selected_tid;
} thread_list;

/* A thread's line is like "* thread #1: tid = 4242, ...", with the star if it is selected. */
static thread_list list_threads(zp_lldb *lldb) {
    thread_list threads = {0};
    char *output = run(lldb, "thread list"), *position;
    for (char *line = strtok_r(output, "\n", &position); line;
         line = strtok_r(NULL, "\n", &position)) {
        uint64_t tid = number_after(line, "tid = ", 0, NULL);
        if (tid) ZP_PUSH(&threads.tids, tid);
        if (tid && line[0] == '*') threads.selected_tid = tid;
    }
    free(output);
    return threads;
}

static void select_thread(zp_lldb *lldb, uint64_t tid) {
    free(run(lldb, "thread select -t %" PRIu64, tid));
}

static bool fail_with_output(ecoprof_error *error, const char *doing, const char *output) {
    output += strspn(output, "\n ");
    return ecoprof_fail(error, "LLDB could not %s (%.*s); continue the program and try again",
                        doing, (int)strcspn(output, "\n"), output);
}

/* Prints the initializer of the thread's zp_control_thread. */
static bool describe_thread(zp_lldb *lldb, uint64_t tid, FILE *out, ecoprof_error *error) {
    const zp_processor *processor = zp_own_processor();
    select_thread(lldb, tid);
    char *output = run(lldb, "register read -f uint64_t[] %s", processor->registers);
    size_t count = 0;
    fprintf(out, "%" PRIu64 ",", tid);
    for (char *at = output; (at = strchr(at, '{'));)
        for (at++; *at == '0'; at += *at == ' ', count++)
            fprintf(out, "%#llx,", strtoull(at, &at, 16));
    bool is_whole = count == processor->register_words;
    if (!is_whole) fail_with_output(error, "read a thread's registers", output);
    while (++count < WORDS_PER_THREAD) fputs("0,", out);
    free(output);
    return is_whole;
}

static bool call_agent(zp_lldb *lldb, const char *words, size_t count, ecoprof_error *error) {
    zp_lldb_clear_first_thread(lldb);
    char *output = run(lldb,
                       CALL "unsigned long zprof_words[] = {%s}; (void)((int (*)(unsigned long *, "
                            "unsigned long))" ZP_CONTROL_FUNCTION ")(zprof_words, %zu)",
                       words, count);
    const char *failure = strstr(output, "error: ");
    if (failure) fail_with_output(error, "call zprof in the program", failure);
    free(output);
    return !failure;
}

bool zp_lldb_wake(void *context, ecoprof_error *error) {
    zp_lldb *lldb = context;
    thread_list threads = list_threads(lldb);
    char *words = NULL;
    size_t size_bytes;
    FILE *out = threads.selected_tid ? open_memstream(&words, &size_bytes) : NULL;
    bool is_sound = out || ecoprof_fail(error, "LLDB lists no stopped thread; try again");
    for (size_t i = 0; is_sound && i < threads.tids.count; i++)
        is_sound = describe_thread(lldb, threads.tids.items[i], out, error);
    if (out) {
        fclose(out);
        select_thread(lldb, threads.selected_tid);
    }
    is_sound = is_sound && call_agent(lldb, words, threads.tids.count, error);
    free(words);
    free(threads.tids.items);
    return is_sound;
}

void zp_lldb_pass_samples(zp_lldb *lldb, bool passes) {
    free(run(lldb, "process handle -p %s -s false -n false SIGURG", passes ? "true" : "false"));
}
