/* Response files are read too, since a build system may hide any flag in one. One is replaced by
 * its words only if it holds a build option, which clang must not see. */
#include "driver/clang_line.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/options.h"
#include "containers/strings.h"
#include "driver/files.h"

#define HEADERS "*.h *.hh *.hpp *.hxx *.H"
#define FEATURE_CHECK_FILES                                                                        \
    "conftest.* */conftest.* *CMakeC*CompilerId.* *cmTC_* */CMakeFiles/CMakeTmp/* "                \
    "*/CMakeFiles/CMakeScratch/* */meson-private/* sanitycheckc*"

enum { RESPONSE_DEPTH_LIMIT = 8 };

typedef struct {
    zp_clang_line *line;
    char language[32]; /* set by -x; "" goes by the file's name */
    bool has_linker_input, stops_early, is_static, lacks_libc;
    int response_depth;
} line_reader;

bool zp_clang_option_takes_next(const char *word) {
    return zp_word_matches(word, "-[oxDUILlBTuez] -M[FTQJ] -X* -mllvm -target -arch -include "
                                 "-include-pch -imacros -isystem -iquote -idirafter -isysroot "
                                 "-iprefix -iwithprefix* -ivfsoverlay -rpath --sysroot --param "
                                 "--config -resource-dir -serialize-diagnostics "
                                 "--serialize-diagnostics -dumpdir -working-directory");
}

static void note_input(line_reader *reader, const char *path) {
    const char *language = reader->language;
    bool is_header = *language ? zp_ends_with(language, "-header") : zp_word_matches(path, HEADERS);
    bool is_source = *language ? !zp_starts_with(language, "assembler")
                               : zp_word_matches(path, ZP_C_SOURCES " " ZP_CXX_SOURCES " *.pcm");
    reader->line->compiles |= is_header || is_source;
    reader->has_linker_input |= !is_header;
    reader->line->is_feature_check |= zp_word_matches(path, FEATURE_CHECK_FILES);
}

/* `value` is the next word if the option takes it, and otherwise NULL. */
static void note_option(line_reader *reader, const char *word, const char *value) {
    zp_clang_line *line = reader->line;
    if (zp_starts_with(word, "-x")) {
        const char *language = value ? value : word + strlen("-x");
        snprintf(reader->language, sizeof reader->language, "%s",
                 strcmp(language, "none") == 0 ? "" : language);
    } else if (zp_starts_with(word, "--target=")) {
        snprintf(line->target, sizeof line->target, "%s", word + strlen("--target="));
    } else if (value && strcmp(word, "-target") == 0) {
        snprintf(line->target, sizeof line->target, "%s", value);
    } else if (value && strcmp(word, "-o") == 0) {
        line->is_feature_check |= zp_word_matches(value, FEATURE_CHECK_FILES);
    } else if (zp_word_matches(word, "-m16 -m32 -mx32 -m64")) {
        line->is_32_bit = strcmp(word, "-m64") != 0;
    }
    reader->stops_early |= zp_word_matches(
        word, "-[cSEMr] -MM -fsyntax-only --precompile --analyze --compile --preprocess -emit-ast");
    reader->is_static |= zp_word_matches(word, "-static --static -static-pie");
    reader->lacks_libc |= zp_word_matches(word, "-shared -nostdlib -nodefaultlibs -nolibc");
    reader->has_linker_input |= zp_starts_with(word, "-l");
}

/* Takes the build option at **cursor, leaving the cursor on its last word. */
static bool take_build_option(zp_clang_line *line, char *const **cursor, ecoprof_error *error) {
    const char *word = **cursor;
    const char *value;
    zp_option_id id = zp_option_find(word, ZP_IN(BUILD), &value);
    if (id == ZP_OPTION_COUNT) {
        const char *meant = zp_option_suggest(word, ZP_IN(BUILD));
        if (meant)
            return ecoprof_fail(error, "unknown option '%s'; did you mean '%s'?", word, meant);
        return ecoprof_fail(error, "unknown option '%s'; see 'zprof cc --help'", word);
    }
    const zp_option *option = &zp_options[id];
    if (!option->value && value)
        return ecoprof_fail(error, "%s takes no value; leave out '=%s'", option->name, value);
    if (option->value && !value && (*cursor)[1]) value = *++*cursor;
    if (option->value && (!value || !*value))
        return ecoprof_fail(error, "%s needs a value, as in '%s %s'", option->name, option->name,
                            option->value);
    ZP_WORDS_ADD(&line->build_options, option->name, value);
    return true;
}

static bool is_for_zprof(const char *word) {
    const char *value;
    return zp_starts_with(word, "--prof") ||
           zp_option_find(word, ZP_IN(BUILD), &value) != ZP_OPTION_COUNT;
}

/* Only a regular file is read: a pipe would then be empty for clang. */
static zp_words words_in_file(const char *path) {
    zp_words words = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return words;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return words;
    char *text = zp_read_all(fd);
    zp_words_add_split(&words, text);
    free(text);
    close(fd);
    return words;
}

static bool read_words(line_reader *reader, char *const *word, zp_words *kept,
                       ecoprof_error *error);

static bool read_response_file(line_reader *reader, const char *word, zp_words *kept,
                               ecoprof_error *error) {
    zp_words inside = words_in_file(word + 1);
    zp_words kept_inside = {0};
    size_t options_before = reader->line->build_options.count;
    reader->response_depth++;
    bool is_valid = inside.count == 0 || read_words(reader, inside.items, &kept_inside, error);
    reader->response_depth--;
    if (reader->line->build_options.count == options_before)
        ZP_WORDS_ADD(kept, word);
    else
        zp_words_append(kept, &kept_inside);
    zp_strings_free(&kept_inside);
    zp_strings_free(&inside);
    return is_valid;
}

static bool read_words(line_reader *reader, char *const *word, zp_words *kept,
                       ecoprof_error *error) {
    for (; *word; word++) {
        if (is_for_zprof(*word)) {
            if (!take_build_option(reader->line, &word, error)) return false;
        } else if (**word == '@' && reader->response_depth < RESPONSE_DEPTH_LIMIT) {
            if (!read_response_file(reader, *word, kept, error)) return false;
        } else if (**word == '-' && (*word)[1]) {
            const char *value = zp_clang_option_takes_next(*word) ? word[1] : NULL;
            note_option(reader, *word, value);
            ZP_WORDS_ADD(kept, *word, value);
            if (value) word++;
        } else {
            note_input(reader, *word);
            ZP_WORDS_ADD(kept, *word);
        }
    }
    return true;
}

bool zp_clang_line_read(zp_clang_line *line, char *const *words, ecoprof_error *error) {
    *line = (zp_clang_line){0};
    line_reader reader = {.line = line};
    if (!read_words(&reader, words, &line->clang_words, error)) return false;
    line->links = reader.has_linker_input && !reader.stops_early;
    line->links_libc_statically = line->links && reader.is_static && !reader.lacks_libc;
    return true;
}

void zp_clang_line_free(zp_clang_line *line) {
    zp_strings_free(&line->clang_words);
    zp_strings_free(&line->build_options);
}
