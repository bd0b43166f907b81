/* Compile flags go before the user's words, so that the user's -g0 or -gdwarf-5 wins, and libraries
 * go after them. A dynamic program is not linked with the agent: that would change which allocator
 * the linker pulls in, and the plugin's bootstrap preloads it anyway. */
#include "driver/profiled_compile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "abi/launch.h"
#include "abi/processor.h"
#include "driver/files.h"
#include "driver/process.h"

#define FLAGS_VARIABLE "ZPROF_FLAGS"
/* Where a static program looks for zprof on a machine of another kind. */
#define FOREIGN_TOOL "/usr/local/bin/zprof"

static const struct {
    const char *triples, *tools;
} foreign_targets[] = {
    {"wasm* *emscripten*", "the browser's developer tools or 'wasmtime --profile'"},
    {"*windows* *mingw* *win32* *cygwin*", "Windows Performance Analyzer or Visual Studio"},
    {"*apple* *darwin* *macos* *-ios*", "Xcode's Instruments"},
    {"*android*", "simpleperf"},
    {"*bsd*", "pmcstat or DTrace"},
    {"*", "perf and heaptrack"},
};

static const zp_processor *find_processor(const zp_clang_line *line, ecoprof_error *error) {
    const char *target = line->is_32_bit ? "32-bit code" : line->target;
    if (!*target) return zp_own_processor();
    for (size_t i = 0; zp_processor_at(i); i++)
        if (zp_word_matches(target, zp_processor_at(i)->targets)) return zp_processor_at(i);
    size_t row = 0;
    while (!zp_word_matches(target, foreign_targets[row].triples)) row++;
    ecoprof_fail(error,
                 "cannot profile %s: zprof needs " ZP_PROCESSOR_NAMES " Linux with glibc; use %s",
                 target, foreign_targets[row].tools);
    return NULL;
}

static void export_build_options(const zp_clang_line *line) {
    const char *inherited = getenv(FLAGS_VARIABLE);
    char *given = zp_words_join(&line->build_options);
    char *flags = inherited ? zp_format("%s %s", inherited, given) : zp_format("%s", given);
    setenv(FLAGS_VARIABLE, flags, 1);
    free(flags);
    free(given);
}

static unsigned long checksum_of_file(const char *path) {
    unsigned long checksum = 0;
    FILE *file = fopen(path, "rbe");
    if (!file) return checksum;
    unsigned char block[BUFSIZ];
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, file)) > 0;)
        checksum = crc32_z(checksum, block, bytes);
    fclose(file);
    return checksum;
}

static bool add_plugin(zp_words *command, const zp_clang_line *line, ecoprof_error *error) {
    int major = zp_compiler_major(command->items[0], error);
    char *plugin = major ? zp_compiler_plugin(major, error) : NULL;
    if (!plugin) return false;
    export_build_options(line);
    zp_words_add_format(command, "-fpass-plugin=%s", plugin);
    /* For ccache, which sees neither the variable nor the plugin's bytes. Clang ignores this flag,
     * and ccache always hashes it, unlike a -D that changes no preprocessed text. */
    zp_words_add_format(command, "-frandom-seed=zprof %08lx %s", checksum_of_file(plugin),
                        getenv(FLAGS_VARIABLE));
    ZP_WORDS_ADD(command, "-g");
    /* The old libdwarf misreads large DWARF 5 units. */
    if (ZP_WRITER_DWARF_VERSION == 4) ZP_WORDS_ADD(command, "-fdebug-default-version=4");
    free(plugin);
    return true;
}

static bool add_compile_flags(zp_words *command, const zp_clang_line *line, ecoprof_error *error) {
    char *headers = zp_installed_path("include");
    /* Searched last, since under /usr it is the system's own folder. */
    ZP_WORDS_ADD(command, "--start-no-unused-arguments", "-idirafter", headers);
    free(headers);
    if (!line->is_feature_check && !add_plugin(command, line, error)) return false;
    ZP_WORDS_ADD(command, "--end-no-unused-arguments");
    return true;
}

/* Returns an unnamed file of assembly that defines the path of zprof. */
static int tool_symbol_source(const char *tool) {
    int fd = memfd_create("zprof-tool.s", MFD_CLOEXEC);
    dprintf(fd, ".section .note.GNU-stack,\"\",@progbits\n.section .rodata\n.globl %s\n%s:\n",
            ZP_STATIC_TOOL_SYMBOL, ZP_STATIC_TOOL_SYMBOL);
    for (const char *letter = tool; *letter; letter++)
        dprintf(fd, ".byte %d\n", (unsigned char)*letter);
    dprintf(fd, ".byte 0\n");
    lseek(fd, 0, SEEK_SET);
    return fd;
}

/* The object is an unnamed file that the linker inherits, so nothing is left to remove. It is
 * assembled apart, where the user's flags cannot object to it. */
static bool add_tool_symbol(zp_words *command, const zp_processor *processor,
                            ecoprof_error *error) {
    bool is_foreign = processor != zp_own_processor();
    char *target = is_foreign ? "-target" : NULL, *triple = (char *)processor->multiarch;
    char *words[] = {
        command->items[0], "-c", "-x", "assembler", "-", "-o", "-", target, triple, NULL};
    zp_process assembler = {.words = words,
                            .input_fd =
                                tool_symbol_source(is_foreign ? FOREIGN_TOOL : zp_tool_path()),
                            .output_fd = memfd_create("zprof-tool.o", 0)};
    if (assembler.input_fd < 0 || assembler.output_fd < 0)
        return ecoprof_fail(error, "cannot make a temporary file: %s", strerror(errno));
    pid_t child = zp_process_start(&assembler, error);
    if (child < 0) return false;
    if (zp_process_wait(child) != 0)
        return ecoprof_fail(error, "%s cannot assemble; run 'zprof doctor'", words[0]);
    zp_words_add_format(command, "-Wl,/proc/self/fd/%d", assembler.output_fd);
    return true;
}

static char *require_agent_file(const zp_processor *processor, const char *name,
                                ecoprof_error *error) {
    bool is_foreign = processor != zp_own_processor();
    char *part =
        is_foreign ? zp_format("lib/%s/%s", processor->multiarch, name) : zp_format("lib/%s", name);
    char *path = zp_installed_require(part, error);
    if (!path && is_foreign)
        ecoprof_fail(error,
                     "a static program for %s needs %s in zprof's installation; build zprof "
                     "for it with -DZPROF_AGENT_ONLY=ON, and install that too",
                     processor->name, part);
    free(part);
    return path;
}

static bool add_static_agent(zp_words *command, const zp_processor *processor,
                             ecoprof_error *error) {
    char *wraps = require_agent_file(processor, "libzprof.link", error);
    char *archive = wraps ? require_agent_file(processor, "libzprof.a", error) : NULL;
    if (archive) {
        zp_words_add_format(command, "@%s", wraps);
        ZP_WORDS_ADD(command, "-Wl,--whole-archive", "-Xlinker", archive, "-Wl,--no-whole-archive");
    }
    bool is_added = archive && add_tool_symbol(command, processor, error);
    free(archive);
    free(wraps);
    return is_added;
}

static bool add_profiled_words(zp_words *command, const zp_clang_line *line, ecoprof_error *error) {
    bool links_for_profiling = line->links && !line->is_feature_check;
    const zp_processor *processor = find_processor(line, error);
    if (!processor) return false;
    if (line->compiles && !add_compile_flags(command, line, error)) return false;
    if (links_for_profiling) ZP_WORDS_ADD(command, "-Wl,--build-id");
    zp_words_append(command, &line->clang_words);
    return !(links_for_profiling && line->links_libc_statically) ||
           add_static_agent(command, processor, error);
}

void zp_compile_exec(zp_language language, const zp_clang_line *line, ecoprof_error *error) {
    zp_words command = {0};
    char *compiler = zp_compiler_name(language);
    ZP_WORDS_ADD(&command, compiler);
    if (line->build_options.count == 0) zp_words_append(&command, &line->clang_words);
    if (line->build_options.count == 0 || add_profiled_words(&command, line, error)) {
        zp_process_release_signals();
        execvp(compiler, command.items);
        ecoprof_fail(error, "cannot run %s: %s; install clang, or name it in ZPROF_CC", compiler,
                     strerror(errno));
    }
    free(compiler);
    zp_strings_free(&command);
}
