/* The program is built as C++ if any source is. Its C sources are then compiled apart first, since
 * clang++ would read them as C++. */
#include "driver/source_build.h"

#include "containers/strings.h"
#include "driver/clang_line.h"
#include "driver/compiler.h"
#include "driver/files.h"
#include "driver/process.h"

static zp_words compiler_words(zp_language language) {
    zp_words words = {0};
    ZP_WORDS_ADD(&words, zp_tool_path(), zp_compiler_command(language), "--profile", "-O2",
                 "-pthread", "-Qunused-arguments");
    /* The default of newer clangs, so that the version does not decide what compiles. */
    if (language == ZP_LANGUAGE_CXX) ZP_WORDS_ADD(&words, "-std=gnu++17");
    return words;
}

static void add_flags(zp_words *words, const zp_words *flags, zp_language language) {
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        zp_language meant = zp_word_matches(flag, "*++*") ? ZP_LANGUAGE_CXX : ZP_LANGUAGE_C;
        if (!zp_starts_with(flag, "-std=") || meant == language) ZP_WORDS_ADD(words, flag);
    }
}

static bool run_compiler(zp_words *words, const char *source, ecoprof_error *error) {
    bool succeeded = zp_process_run_tool(words, NULL, error);
    zp_strings_free(words);
    return succeeded ||
           ecoprof_fail(error,
                        "%s did not build; mend the errors above, or add the flags that it needs, "
                        "such as -I, -D or -l",
                        source);
}

static bool compile_c_apart(const char *source, const zp_words *flags, const char *object,
                            ecoprof_error *error) {
    zp_words words = compiler_words(ZP_LANGUAGE_C);
    add_flags(&words, flags, ZP_LANGUAGE_C);
    ZP_WORDS_ADD(&words, "-c", source, "-o", object);
    return run_compiler(&words, source, error);
}

bool zp_source_build(const zp_words *inputs, const zp_words *flags, const char *program,
                     ecoprof_error *error) {
    zp_language language = ZP_LANGUAGE_C;
    for (size_t i = 0; i < inputs->count; i++)
        if (zp_word_matches(inputs->items[i], ZP_CXX_SOURCES)) language = ZP_LANGUAGE_CXX;

    zp_words words = compiler_words(language);
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->items[i];
        if (language == ZP_LANGUAGE_C || !zp_word_matches(input, ZP_C_SOURCES)) {
            ZP_WORDS_ADD(&words, input);
            continue;
        }
        zp_words_add_format(&words, "%s.%zu.o", program, i);
        if (!compile_c_apart(input, flags, words.items[words.count - 1], error)) {
            zp_strings_free(&words);
            return false;
        }
    }
    add_flags(&words, flags, language);
    ZP_WORDS_ADD(&words, "-lm", "-o", program);
    return run_compiler(&words, inputs->count == 1 ? inputs->items[0] : "the program", error);
}
