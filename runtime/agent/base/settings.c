#include "base/settings.h"

#include "abi/launch.h"
#include "abi/notes.h"
#include "base/messages.h"
#include "base/text.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#define DEFAULT_HZ 1000
#define LIGHT_HZ 100
#define HIGHEST_HZ 20000

zp_agent_settings zp_settings;
static char **variables;

static char **find_entry(const char *prefix, const char *name) {
    for (char **entry = variables; entry && *entry; entry++) {
        const char *rest = zp_after_prefix(*entry, prefix);
        if (rest && (rest = zp_after_prefix(rest, name)) && *rest == '=') return entry;
    }
    return NULL;
}

static char *variable(const char *prefix, const char *name) {
    char **entry = find_entry(prefix, name);
    return entry ? *entry + strlen(prefix) + strlen(name) + 1 : NULL;
}

const char *zp_setting(const char *name) {
    const char *value = variable(ZP_PRIVATE_PREFIX, name);
    return value ? value : variable(ZP_PUBLIC_PREFIX, name);
}

bool zp_setting_is_on(const char *name) {
    const char *value = zp_setting(name);
    return value && value[0] && strcmp(value, "0") != 0;
}

static void keep(char copy[PATH_MAX], const char *value) {
    zp_text text = zp_text_in(copy, PATH_MAX);
    if (value) zp_text_add(&text, value);
}

/* A program that is started as /proc/self/exe, or by a descriptor, still has its file's name. */
static void keep_executable(void) {
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    char *path = zp_settings.executable;
    /* A server that shows its state in `ps` has written over that name by the time of an attach. */
    bool is_alias =
        zp_settings.is_attached || (started_as && (zp_after_prefix(started_as, "/proc/") ||
                                                   zp_after_prefix(started_as, "/dev/fd/")));
    memset(path, 0, PATH_MAX);
    if (!is_alias ||
        zp_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, PATH_MAX - 1) <= 0)
        keep(path, started_as);
    char *deleted = strstr(path, " (deleted)");
    if (is_alias && deleted) *deleted = '\0';
}

static uint32_t number_in(const char *name) {
    const char *value = variable("", name);
    return value ? (uint32_t)zp_parse_number(&value, 10) : 0;
}

uint64_t zp_setting_number(const char *name, uint64_t least, uint64_t most, uint64_t usual) {
    const char *value = zp_setting(name), *end = value;
    if (!value || !value[0]) return usual;
    uint64_t number = zp_parse_number(&end, 10);
    if (!*end && number >= least && number <= most) return number;
    char rest[128];
    zp_text text = ZP_TEXT(rest);
    zp_text_add_number(&text, least);
    zp_text_add(&text, " to ");
    zp_text_add_number(&text, most);
    zp_text_add(&text, "; using ");
    zp_text_add_number(&text, usual);
    zp_say(ZP_PUBLIC_PREFIX, name, "=", value, " is not a number from ", rest, NULL);
    return usual;
}

static uint64_t read_period_ns(void) {
    uint64_t hz =
        zp_setting_number("HZ", 0, HIGHEST_HZ, zp_settings.is_light ? LIGHT_HZ : DEFAULT_HZ);
    return hz ? ZP_NS_PER_S / hz : 0;
}

static void read_mode(const char *mode) {
    zp_settings.starts_paused = strcmp(mode, "paused") == 0;
    zp_settings.is_light = strcmp(mode, "light") == 0;
    if (mode[0] && !zp_settings.starts_paused && !zp_settings.is_light && strcmp(mode, "on") != 0)
        zp_say("ZPROF=", mode, " is not on, off, light or paused; recording as usual", NULL);
    zp_settings.is_light |= zp_setting_is_on("LIGHT");
    if (zp_settings.is_light && (zp_setting_is_on("HEAP") || zp_setting_is_on("SNAPSHOT_SIGNAL"))) {
        zp_say("heap snapshots need every block, so this run is exact and not light", NULL);
        zp_settings.is_light = false;
    }
}

/* `zprof finish` gets only what decides how its summary looks, and where sources are. */
static void keep_tool_environment(void) {
    static const char *const names[] = {"NO_COLOR",      "TERM",          "LANG",
                                        "LC_ALL",        "LC_CTYPE",      "ZPROF_OWN",
                                        "ZPROF_LIBRARY", "ZPROF_WRAPPER", "ZPROF_SOURCE_MAP"};
    static char copies[ZP_PASSED_ENVIRONMENT_LIMIT][1024];
    static_assert(sizeof names / sizeof *names <= ZP_PASSED_ENVIRONMENT_LIMIT, "each has a place");
    size_t count = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char **entry = find_entry("", names[i]);
        if (!entry) continue;
        zp_text copy = ZP_TEXT(copies[count]);
        zp_text_add(&copy, *entry);
        zp_settings.tool_environment[count++] = copy.chars;
    }
}

/* Returns NULL unless the executable has a note that names its profile. */
static const char *built_in_output(void) {
    const Elf64_Phdr *first = (const Elf64_Phdr *)zp_settings.program_headers;
    const Elf64_Phdr *end = first + zp_settings.program_header_count, *segment = first;
    while (segment < end && segment->p_type != PT_PHDR) segment++;
    if (segment == end) return NULL;
    uintptr_t bias = (uintptr_t)first - segment->p_vaddr;
    for (segment = first; segment < end; segment++) {
        size_t offset = 0;
        const Elf64_Nhdr *note;
        while (segment->p_type == PT_NOTE && (note = zp_note_next(segment, bias, &offset)))
            if (note->n_type == ZP_NOTE_OUTPUT) return zp_note_text(note);
    }
    return NULL;
}

void zp_settings_read(char **environment) {
    variables = environment;
    const char *mode = variable("", "ZPROF");
    /* A setuid program must not write where its caller chooses. */
    zp_settings.is_off = getauxval(AT_SECURE) && !zp_settings.is_attached;
    zp_settings.is_off |= mode && strcmp(mode, "off") == 0;
    zp_settings.is_off |= number_in(ZP_ENV_GO_BETWEEN) != 0;
    if (zp_settings.is_off) return;
    read_mode(mode ? mode : "");
    zp_settings.is_quiet = zp_setting_is_on("QUIET");
    zp_settings.omits_source = zp_setting_is_on("NO_SOURCE");
    zp_settings.follows_children = number_in(ZP_ENV_CHILDREN) != 0;
    zp_settings.finishing_pid = number_in(ZP_ENV_PARENT);
    zp_settings.avoids_perf = number_in(ZP_ENV_NO_PERF) != 0;
    zp_settings.period_ns = read_period_ns();
    keep(zp_settings.temporary_folder, variable("", "TMPDIR"));
    keep_executable();
    zp_syscall(SYS_getcwd, zp_settings.directory, sizeof zp_settings.directory);
    keep(zp_settings.tool, variable("", ZP_ENV_TOOL));
    keep_tool_environment();
    zp_settings.program_headers = getauxval(AT_PHDR);
    zp_settings.program_header_count = getauxval(AT_PHNUM);
    const char *output = zp_setting("OUTPUT");
    keep(zp_settings.output, output ? output : built_in_output());
    zp_settings.vdso = getauxval(AT_SYSINFO_EHDR);
    /* AT_BASE is 0 if the loader was itself the command. */
    zp_settings.loader = getauxval(AT_BASE) ?: _r_debug.r_ldbase;
}

void zp_settings_restore_environment(void) {
    char *go_between = variable("", ZP_ENV_GO_BETWEEN);
    if (go_between && *go_between == '1') {
        *go_between = '0';
        return;
    }
    char *saved = variable("", ZP_ENV_SAVED_PRELOAD);
    if (!saved || zp_settings.follows_children) return;
    if (variable("", ZP_ENV_AGENT_FD)) zp_syscall(SYS_close, number_in(ZP_ENV_AGENT_FD));
    char **preload = find_entry("", "LD_PRELOAD"), **kept = variables, **entry = variables;
    for (; *entry; entry++) {
        if (entry == preload && saved[0])
            *kept++ = saved;
        else if (entry != preload && !zp_after_prefix(*entry, ZP_PRIVATE_PREFIX))
            *kept++ = *entry;
    }
    while (kept < entry) *kept++ = NULL;
}
