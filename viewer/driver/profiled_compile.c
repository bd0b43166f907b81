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

static bool check_target(const zp_clang_line *line, ecoprof_error *error) {
    const char *target = line->is_32_bit ? "32-bit code" : line->target;
    if (!*target || zp_word_matches(target, ZP_PROCESSOR_TARGETS)) return true;
    size_t row = 0;
    while (!zp_word_matches(target, foreign_targets[row].triples)) row++;
    return ecoprof_fail(
        error, "cannot profile %s: zprof needs " ZP_PROCESSOR_NAME " Linux with glibc; use %s",
        target, foreign_targets[row].tools);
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
static int tool_symbol_source(void) {
    int fd = memfd_create("zprof-tool.s", MFD_CLOEXEC);
    dprintf(fd, ".section .note.GNU-stack,\"\",@progbits\n.section .rodata\n.globl %s\n%s:\n",
            ZP_STATIC_TOOL_SYMBOL, ZP_STATIC_TOOL_SYMBOL);
    for (const char *letter = zp_tool_path(); *letter; letter++)
        dprintf(fd, ".byte %d\n", (unsigned char)*letter);
    dprintf(fd, ".byte 0\n");
    lseek(fd, 0, SEEK_SET);
    return fd;
}

/* The object is an unnamed file that the linker inherits, so nothing is left to remove. It is
 * assembled apart, where the user's flags cannot object to it. */
static bool add_tool_symbol(zp_words *command, ecoprof_error *error) {
    char *words[] = {command->items[0], "-c", "-x", "assembler", "-", "-o", "-", NULL};
    zp_process assembler = {.words = words,
                            .input_fd = tool_symbol_source(),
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

static bool add_static_agent(zp_words *command, ecoprof_error *error) {
    char *wraps = zp_installed_require("lib/libzprof.link", error);
    char *archive = wraps ? zp_installed_require("lib/libzprof.a", error) : NULL;
    if (archive) {
        zp_words_add_format(command, "@%s", wraps);
        ZP_WORDS_ADD(command, "-Wl,--whole-archive", "-Xlinker", archive, "-Wl,--no-whole-archive");
    }
    bool is_added = archive && add_tool_symbol(command, error);
    free(archive);
    free(wraps);
    return is_added;
}

static bool add_profiled_words(zp_words *command, const zp_clang_line *line, ecoprof_error *error) {
    bool links_for_profiling = line->links && !line->is_feature_check;
    if (!check_target(line, error)) return false;
    if (line->compiles && !add_compile_flags(command, line, error)) return false;
    if (links_for_profiling) ZP_WORDS_ADD(command, "-Wl,--build-id");
    zp_words_append(command, &line->clang_words);
    return !(links_for_profiling && line->links_libc_statically) ||
           add_static_agent(command, error);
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
