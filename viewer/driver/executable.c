/* Only the ELF headers are read, except in a static program, which is searched for the agent. */
#include "driver/executable.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "abi/launch.h"
#include "abi/processor.h"
#include "containers/strings.h"
#include "driver/files.h"
#include "driver/words.h"

#define LOADER_OPTIONS_WITH_VALUE                                                                  \
    "--library-path --inhibit-rpath --audit --preload --argv0 --glibc-hwcaps-*"

typedef struct {
    const char *bytes;
    size_t size;
} byte_range;

static bool holds(byte_range range, const char *text) {
    return range.size > 0 && memmem(range.bytes, range.size, text, strlen(text));
}

static bool starts(byte_range range, const char *text) {
    return range.size >= strlen(text) && memcmp(range.bytes, text, strlen(text)) == 0;
}

/* Empty if the file has no such segment, or only part of it. */
static byte_range first_segment(byte_range file, const Elf64_Ehdr *header, Elf64_Word type) {
    for (size_t i = 0; i < header->e_phnum && header->e_phoff < file.size; i++) {
        Elf64_Phdr segment;
        size_t offset = header->e_phoff + i * sizeof segment;
        if (offset + sizeof segment > file.size) break;
        memcpy(&segment, file.bytes + offset, sizeof segment);
        if (segment.p_type != type) continue;
        if (segment.p_offset > file.size || segment.p_filesz > file.size - segment.p_offset) break;
        return (byte_range){file.bytes + segment.p_offset, segment.p_filesz};
    }
    return (byte_range){0};
}

static bool check_elf(zp_executable *executable, byte_range file, ecoprof_error *error) {
    const char *path = executable->path;
    Elf64_Ehdr header = {0};
    memcpy(&header, file.bytes, file.size < sizeof header ? file.size : sizeof header);
    const zp_processor *processor = zp_processor_of(&header);
    if (!processor)
        return ecoprof_fail(error,
                            "%s is not an " ZP_PROCESSOR_NAMES
                            " program; use perf and heaptrack on its own machine",
                            path);
    if (processor != zp_own_processor())
        return ecoprof_fail(error,
                            "%s is an %s program, and this machine is %s; profile it on its own "
                            "machine, whose recording 'zprof finish --sysroot' can finish here",
                            path, processor->name, zp_own_processor()->name);
    byte_range names = first_segment(file, &header, PT_LOAD);
    if (names.size == 0)
        return ecoprof_fail(error, "%s is not a whole program; link it again", path);

    byte_range loader = first_segment(file, &header, PT_INTERP);
    if (loader.size == 0 && header.e_entry == 0)
        return ecoprof_fail(error, "%s is a library; give a program that uses it", path);
    executable->is_loader =
        loader.size == 0 && holds(names, "ld-linux") && holds(names, "_rtld_global");
    if (executable->is_loader) return true;
    /* Only the agent has this string. */
    if (loader.size == 0 && !holds(file, ZP_FINISH_FROM_AGENT))
        return ecoprof_fail(error,
                            "%s is statically linked, so zprof cannot be loaded into it; link it "
                            "dynamically, or build it with 'zprof cc --profile -static'",
                            path);
    if (holds(loader, "ld-musl"))
        return ecoprof_fail(error, "%s uses musl; build it against glibc, or use perf", path);
    /* Linkers put the names of needed libraries in the first segment. */
    executable->loads_asan = holds(names, "libasan.so") || holds(names, "libclang_rt.asan");
    return true;
}

static bool check_contents(zp_executable *executable, byte_range file, ecoprof_error *error) {
    if (starts(file, ELFMAG)) return check_elf(executable, file, error);
    if (starts(file, "MZ") || starts(file, "\xcf\xfa\xed\xfe") ||
        (file.size > 4 && memcmp(file.bytes, "\0asm", 4) == 0))
        return ecoprof_fail(error,
                            "%s is not a Linux program; use Windows Performance Analyzer, Xcode's "
                            "Instruments or a browser's developer tools",
                            executable->path);
    executable->is_script = true;
    return starts(file, "#!") ||
           ecoprof_fail(error, "%s is not a program; if it is a script, begin it with #!/bin/sh",
                        executable->path);
}

static bool gains_privileges(const char *path, const struct stat *status) {
    return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
           ((status->st_mode & S_ISGID) && status->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool explain_absence(const char *name, ecoprof_error *error) {
    struct stat status;
    if (stat(name, &status) != 0) {
        if (!strchr(name, '/'))
            return ecoprof_fail(error, "cannot find %s on PATH; give its path", name);
        return ecoprof_fail(error, "cannot run %s: %s; check its path", name, strerror(errno));
    }
    if (S_ISDIR(status.st_mode))
        return ecoprof_fail(error,
                            "%s is a folder with no CMakeLists.txt; name the sources or the "
                            "program in it",
                            name);
    if (zp_ends_with(name, ECOPROF_SUFFIX))
        return ecoprof_fail(error, "%s is a profile; read it with 'zprof view %s'", name, name);
    if (access(name, X_OK) != 0)
        return ecoprof_fail(error, "%s is not executable; if it is a program, chmod +x it", name);
    return ecoprof_fail(error, "cannot find %s on PATH; did you mean ./%s?", name, name);
}

static bool check_file(zp_executable *executable, size_t size, ecoprof_error *error) {
    /* A program that may be run but not read is still profiled, by addresses alone. */
    int fd = open(executable->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return true;
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    bool is_usable =
        bytes == MAP_FAILED || check_contents(executable, (byte_range){bytes, size}, error);
    if (bytes && bytes != MAP_FAILED) munmap(bytes, size);
    if (!executable->is_script) executable->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return is_usable;
}

bool zp_executable_open(zp_executable *executable, const char *name, ecoprof_error *error) {
    *executable = (zp_executable){.path = zp_program_find(name, NULL)};
    struct stat status;
    if (!executable->path || stat(executable->path, &status) != 0 || !S_ISREG(status.st_mode))
        return explain_absence(name, error);
    if (gains_privileges(executable->path, &status))
        return ecoprof_fail(error,
                            "%s gains privileges when it starts (setuid, setgid or capabilities), "
                            "so the loader will not add zprof to it; profile a plain copy",
                            executable->path);
    return check_file(executable, (size_t)status.st_size, error);
}

const char *zp_program_among(char *const *words) {
    if (!zp_word_matches(zp_base_name(words[0]), "ld.so ld-*.so ld-*.so.*")) return words[0];
    char *const *word = words + 1;
    while (*word && zp_starts_with(*word, "--"))
        word += zp_word_matches(*word, LOADER_OPTIONS_WITH_VALUE) && word[1] ? 2 : 1;
    return *word ? *word : words[0];
}

bool zp_executable_follow_loader(zp_executable *executable, char *const *words,
                                 ecoprof_error *error) {
    if (!executable->is_loader) return true;
    if (executable->fd > 0) close(executable->fd);
    executable->fd = 0;
    /* The loader also runs a file that is not executable, and searches for a bare name itself. */
    const char *name = zp_program_among(words);
    zp_executable program = {.path = (char *)name};
    struct stat status;
    if (name == words[0] || !strchr(name, '/') || stat(name, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return true;
    bool is_usable = check_file(&program, (size_t)status.st_size, error);
    executable->fd = program.fd;
    executable->loads_asan = program.loads_asan;
    return is_usable;
}

void zp_executable_close(zp_executable *executable) {
    if (executable->fd > 0) close(executable->fd);
    free(executable->path);
}
