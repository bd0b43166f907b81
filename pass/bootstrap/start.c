/* What a profiled binary does before its constructors: hand its table to the agent, or have the
 * program executed again with the agent, or say once why there will be no profile. */
#include "bootstrap.h"

#include "abi/launch.h"
#include "freestanding.h"
#include "relaunch.h"

#include <dlfcn.h>
#include <unistd.h>

/* What is loaded in the process. */
typedef struct {
    uintptr_t own_address;
    size_t object_count;
    bool program_is_profiled;
    bool found_profiled;
    bool is_first_profiled; /* this binary is the one that speaks for all */
    bool under_valgrind;
    const char *address_sanitizer; /* its shared runtime, which insists on being loaded first */
} survey;

static int survey_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    survey *process = context;
    bool profiled = false, own = false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) own |= process->own_address - start < segment->p_memsz;
        size_t offset = 0;
        if (segment->p_type == PT_NOTE && zp_note_next(segment, object->dlpi_addr, &offset))
            profiled = true;
    }
    profiled |= own; /* a linker script may have dropped the note */
    if (process->object_count++ == 0) process->program_is_profiled = profiled;
    if (own) process->is_first_profiled = !process->found_profiled;
    process->found_profiled |= profiled;

    const char *name = object->dlpi_name;
    process->under_valgrind |= zp_text_contains(name, "/vgpreload_");
    if (zp_text_contains(name, "/libasan.so") || zp_text_contains(name, "/libclang_rt.asan"))
        process->address_sanitizer = name;
    return 0;
}

static void say_not_profiled(char **environment, const char *reason) {
    const char *quiet = zp_environment_find(environment, ZP_PUBLIC_PREFIX "QUIET=");
    if (quiet && *quiet == '1') return;
    char line[256];
    char *end = zp_text_put(line, "zprof: this program is not being profiled: ");
    end = zp_text_put(zp_text_put(end, reason), "\n");
    zp_system_call(ZP_SYS_write, STDERR_FILENO, (long)line, end - line, 0);
}

/* Returns only if the program has to run on without the agent, with the reason. */
static const char *bring_agent(const zp_bootstrap_links *links, const survey *process, char **argv,
                               char **environment) {
    if (zp_environment_find(environment, ZP_ENV_SAVED_PRELOAD "="))
        return ZP_AGENT_FILE " did not load; `zprof doctor` may tell why";
    if (process->under_valgrind) return "it runs under Valgrind";
    if (!process->program_is_profiled)
        return "only a library of it was built with zprof; start it with `zprof run`";
    if (!links->getauxval(AT_BASE))
        return "it was started through the dynamic loader; start it directly";
    zp_launch launch = {(const char *)links->getauxval(AT_EXECFN), argv, environment,
                        links->agent_path, process->address_sanitizer};
    return zp_relaunch(&launch);
}

static bool is_static(const zp_bootstrap_links *links) {
    if (!links->getauxval || !links->dlsym || !links->dlerror || !links->dl_iterate_phdr)
        return true;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)links->getauxval(AT_PHDR);
    for (size_t i = links->getauxval(AT_PHNUM); i-- > 0;)
        if (segments[i].p_type == PT_INTERP) return false;
    return true;
}

static zp_attach_function *find_agent(const zp_bootstrap_links *links) {
    if (links->attach || is_static(links)) return links->attach;
    zp_attach_function *attach = (zp_attach_function *)links->dlsym(RTLD_DEFAULT, ZP_ATTACH_SYMBOL);
    /* The program must not find our error. The second call frees the message. */
    if (!attach && links->dlerror()) links->dlerror();
    return attach;
}

static bool is_switched_off(const zp_bootstrap_links *links, char **environment) {
    const char *rest = zp_environment_find(environment, "ZPROF=off");
    return (rest && !*rest) || (links->getauxval && links->getauxval(AT_SECURE));
}

void zp_bootstrap_start(int argc, char **argv, char **environment,
                        const zp_bootstrap_links *links) {
    (void)argc;
    if (*links->started) return;
    *links->started = 1;
    if (is_switched_off(links, environment)) return;

    zp_attach_function *attach = find_agent(links);
    if (attach) {
        attach(ZP_PROBE_ABI_VERSION, links->table);
    } else if (is_static(links)) {
        say_not_profiled(environment, "it is static; link it with `zprof cc --profile -static`");
    } else {
        survey process = {.own_address = (uintptr_t)links->table};
        links->dl_iterate_phdr(survey_object, &process);
        if (!process.is_first_profiled) return;
        say_not_profiled(environment, bring_agent(links, &process, argv, environment));
        if (zp_environment_find(environment, ZP_ENV_SAVED_PRELOAD "="))
            zp_relaunch_undo(environment);
    }
}
