#include "dap/preload.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi/launch.h"
#include "containers/strings.h"
#include "driver/destination.h"
#include "driver/executable.h"
#include "driver/files.h"
#include "driver/words.h"

/* `env` is a list of NAME=value, which every lldb-dap reads, or an object, which newer ones do. */
static zp_words read_environment(json_object *arguments) {
    zp_words entries = {0};
    json_object *list = zp_dap_member(arguments, "env", json_type_array);
    for (size_t i = 0; list && i < json_object_array_length(list); i++)
        ZP_WORDS_ADD(&entries, json_object_get_string(json_object_array_get_idx(list, i)));
    json_object *map = zp_dap_member(arguments, "env", json_type_object);
    if (!map) return entries;
    json_object_object_foreach(map, name, value) {
        if (value) zp_words_add_format(&entries, "%s=%s", name, json_object_get_string(value));
    }
    return entries;
}

static bool is_entry_for(const char *entry, const char *name, size_t length) {
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

/* The value that the program would get, or NULL. lldb-dap takes the first entry of a name. */
static const char *value_of(const zp_words *entries, const char *name) {
    for (size_t i = 0; i < entries->count; i++)
        if (is_entry_for(entries->items[i], name, strlen(name)))
            return entries->items[i] + strlen(name) + 1;
    return getenv(name);
}

/* Leaves one entry of the name, so it does not matter which an adapter would take. */
static void prepend_to_list(zp_words *entries, const char *name, const char *first) {
    const char *rest = value_of(entries, name);
    zp_words_add_format(entries, "%s=%s%s%s", name, first, rest ? ":" : "", rest ? rest : "");
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        char *entry = entries->items[i];
        entries->items[i] = NULL;
        if (i + 1 < entries->count && is_entry_for(entry, name, strlen(name)))
            free(entry);
        else
            entries->items[kept++] = entry;
    }
    entries->count = kept;
}

static char *path_in(const char *folder, const char *path) {
    char *joined =
        zp_format("%s%s%s", *path == '/' ? "" : folder, *path != '/' && *folder ? "/" : "", path);
    char *absolute = zp_destination_absolute(joined);
    free(joined);
    return absolute;
}

static char *choose_output(const zp_words *entries, json_object *arguments) {
    const char *given = value_of(entries, ZP_PUBLIC_PREFIX "OUTPUT");
    char *usual = zp_format("%s" ECOPROF_SUFFIX, zp_base_name(zp_dap_text(arguments, "program")));
    char *output = path_in(zp_dap_text(arguments, "cwd"), given && *given ? given : usual);
    free(usual);
    return output;
}

static void add_settings(zp_words *entries, json_object *arguments, const char *output) {
    zp_words_add_format(entries, ZP_ENV_TOOL "=%s", zp_tool_path());
    zp_words_add_format(entries, ZP_PRIVATE_PREFIX "OUTPUT=%s", output);
    if (!value_of(entries, ZP_PUBLIC_PREFIX "QUIET"))
        ZP_WORDS_ADD(entries, ZP_PRIVATE_PREFIX "QUIET=1");
    if (!value_of(entries, ZP_PUBLIC_PREFIX "TRACE"))
        ZP_WORDS_ADD(entries, ZP_PRIVATE_PREFIX "TRACE=all");
    /* In a terminal, a second lldb-dap gets this environment and then executes the program. */
    if (zp_dap_flag(arguments, "runInTerminal") ||
        zp_ends_with(zp_dap_text(arguments, "console"), "Terminal"))
        ZP_WORDS_ADD(entries, ZP_ENV_GO_BETWEEN "=1");
}

static char *add_agent(json_object *arguments, const char *agent, bool loads_asan) {
    zp_words entries = read_environment(arguments);
    char *output = choose_output(&entries, arguments);
    const char *preload = value_of(&entries, "LD_PRELOAD");
    zp_words_add_format(&entries, ZP_ENV_SAVED_PRELOAD "=%s%s", preload ? "LD_PRELOAD=" : "",
                        preload ? preload : "");
    prepend_to_list(&entries, "LD_PRELOAD", agent);
    if (loads_asan) prepend_to_list(&entries, "ASAN_OPTIONS", "verify_asan_link_order=0");
    add_settings(&entries, arguments, output);
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < entries.count; i++)
        json_object_array_add(list, json_object_new_string(entries.items[i]));
    json_object_object_add(arguments, "env", list);
    zp_strings_free(&entries);
    return output;
}

static bool open_program(zp_executable *executable, json_object *arguments, ecoprof_error *error) {
    const char *program = zp_dap_text(arguments, "program");
    char *path = path_in(zp_dap_text(arguments, "debuggerRoot"), program);
    bool is_open = zp_executable_open(executable, access(path, F_OK) == 0 ? path : program, error);
    free(path);
    return is_open;
}

char *zp_dap_preload(json_object *arguments, ecoprof_error *error) {
    zp_executable executable;
    char *agent = open_program(&executable, arguments, error)
                      ? zp_installed_require(ZP_AGENT_FILE, error)
                      : NULL;
    char *output = NULL;
    if (agent && strpbrk(agent, " :$"))
        ecoprof_fail(error,
                     "LD_PRELOAD cannot name %s; move zprof to a path without spaces, colons "
                     "or dollar signs",
                     agent);
    else if (agent)
        output = add_agent(arguments, agent, executable.loads_asan);
    free(agent);
    zp_executable_close(&executable);
    return output;
}
