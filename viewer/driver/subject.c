/* The first operand decides: sources and folders are built, and anything else is a program, after
 * which no word is zprof's. */
#include "driver/subject.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "containers/strings.h"
#include "driver/clang_line.h"
#include "driver/cmake_build.h"
#include "driver/executable.h"
#include "driver/files.h"
#include "driver/source_build.h"

#define COMPILER_FLAGS "-[DUILlOWfmg]* -w -std=* -stdlib=* -pthread -static* -isystem -include"
#define SOURCES ZP_C_SOURCES " " ZP_CXX_SOURCES
#define OTHER_INPUTS "*.[oasS] *.so *.so.*"

static bool is_project(const char *word) {
    return zp_folder_has(word, "CMakeLists.txt");
}

zp_word_role zp_subject_role_of(const char *word, const zp_arguments *before) {
    if (word[0] == '-') {
        if (!zp_word_matches(word, COMPILER_FLAGS)) return ZP_WORD_UNKNOWN_OPTION;
        return zp_clang_option_takes_next(word) ? ZP_WORD_OPERAND_PAIR : ZP_WORD_OPERAND;
    }
    bool is_built = before->operand_count > 0 || zp_word_matches(word, SOURCES) || is_project(word);
    return is_built ? ZP_WORD_OPERAND : ZP_WORD_PROGRAM;
}

/* The operands, sorted. */
typedef struct {
    const char *project, *first_source, *stray;
    zp_words inputs, flags;
} build_request;

static build_request sort_operands(const zp_arguments *arguments) {
    build_request request = {0};
    for (char **word = arguments->operands; *word; word++) {
        bool is_first = request.inputs.count == 0 && !request.project;
        if (**word == '-') {
            ZP_WORDS_ADD(&request.flags, *word);
            if (zp_clang_option_takes_next(*word) && word[1]) {
                word++;
                ZP_WORDS_ADD(&request.flags, *word);
            }
        } else if (is_first && is_project(*word)) {
            request.project = *word;
        } else if (!request.project && zp_word_matches(*word, SOURCES " " OTHER_INPUTS)) {
            if (!request.first_source && zp_word_matches(*word, SOURCES))
                request.first_source = *word;
            ZP_WORDS_ADD(&request.inputs, *word);
        } else if (!request.stray) {
            request.stray = *word;
        }
    }
    return request;
}

static void free_request(build_request *request) {
    zp_strings_free(&request->inputs);
    zp_strings_free(&request->flags);
}

/* --profile alone asks nothing of a program that is already built. */
static const char *option_needing_build(const zp_arguments *arguments) {
    for (size_t i = 0; i < arguments->option_count; i++) {
        zp_option_id id = arguments->options[i].id;
        if ((zp_options[id].groups & ZP_IN(BUILD)) && id != ZP_OPTION_PROFILE)
            return zp_options[id].name;
    }
    return NULL;
}

static bool check_request(const build_request *request, const zp_arguments *arguments,
                          ecoprof_error *error) {
    const zp_option *for_project = zp_arguments_first_in(arguments, ZP_IN(PROJECT));
    if (for_project && !request->project)
        return ecoprof_fail(error, "%s needs a folder that has a CMakeLists.txt; name one",
                            for_project->name);
    if (request->project || request->first_source)
        return !request->stray ||
               ecoprof_fail(error,
                            "'%s' is not a source file; put the program's arguments after --",
                            request->stray);
    const char *for_build =
        request->flags.count > 0 ? request->flags.items[0] : option_needing_build(arguments);
    if (for_build)
        return ecoprof_fail(error,
                            "%s is for building, but no source was given; name the sources, or "
                            "build with 'zprof cc' first",
                            for_build);
    return arguments->program_words[0] ||
           ecoprof_fail(error,
                        "name a program, source files or a CMake project; see 'zprof %s --help'",
                        arguments->command->name);
}

bool zp_subject_check(const zp_arguments *arguments, ecoprof_error *error) {
    build_request request = sort_operands(arguments);
    bool is_valid = check_request(&request, arguments, error);
    free_request(&request);
    return is_valid;
}

static zp_words build_options_of(const zp_arguments *arguments) {
    zp_words options = {0};
    for (size_t i = 0; i < arguments->option_count; i++) {
        const zp_option *option = &zp_options[arguments->options[i].id];
        if (!(option->groups & ZP_IN(BUILD))) continue;
        if (option->value)
            zp_words_add_format(&options, "%s=%s", option->name, arguments->options[i].value);
        else
            ZP_WORDS_ADD(&options, option->name);
    }
    return options;
}

static bool prepare_sources(zp_subject *subject, const build_request *request,
                            ecoprof_error *error) {
    for (char **input = request->inputs.items; *input; input++)
        if (access(*input, R_OK) != 0)
            return ecoprof_fail(error, "cannot read %s: %s; check its path", *input,
                                strerror(errno));
    if (!(subject->scratch = zp_scratch_create(error))) return false;
    const char *name = zp_base_name(request->first_source);
    int stem_length = (int)(strrchr(name, '.') - name);
    subject->default_output = zp_format("%.*s" ECOPROF_SUFFIX, stem_length, name);
    zp_words_add_format(&subject->words, "%s/%.*s", subject->scratch, stem_length, name);
    return zp_source_build(&request->inputs, &request->flags, subject->words.items[0], error);
}

static bool prepare_project(zp_subject *subject, const build_request *request,
                            const zp_arguments *arguments, ecoprof_error *error) {
    zp_cmake_project project = {
        .folder = request->project,
        .build_folder = zp_arguments_text(arguments, ZP_OPTION_BUILD_DIR),
        .target = zp_arguments_text(arguments, ZP_OPTION_TARGET),
        .flags = &request->flags,
        .is_quiet = zp_arguments_has(arguments, ZP_OPTION_QUIET),
    };
    char *program = zp_cmake_build(&project, &subject->default_output, error);
    if (!program) return false;
    ZP_WORDS_ADD(&subject->words, program);
    free(program);
    return true;
}

bool zp_subject_prepare(zp_subject *subject, const zp_arguments *arguments, bool needs_call_probes,
                        ecoprof_error *error) {
    *subject = (zp_subject){0};
    build_request request = sort_operands(arguments);
    zp_words build_options = build_options_of(arguments);
    if (needs_call_probes) ZP_WORDS_ADD(&build_options, zp_options[ZP_OPTION_PROFILE_CALLS].name);
    zp_words_append(&request.flags, &build_options);
    zp_strings_free(&build_options);

    bool is_ready = true;
    if (request.project)
        is_ready = prepare_project(subject, &request, arguments, error);
    else if (request.first_source)
        is_ready = prepare_sources(subject, &request, error);
    else
        subject->default_output = zp_format(
            "%s" ECOPROF_SUFFIX, zp_base_name(zp_program_among(arguments->program_words)));
    zp_words_add_all(&subject->words, (const char *const *)arguments->program_words);
    free_request(&request);
    return is_ready;
}

void zp_subject_free(zp_subject *subject) {
    zp_scratch_remove(subject->scratch);
    free(subject->default_output);
    zp_strings_free(&subject->words);
}
