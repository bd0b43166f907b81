/* The compiler is `zprof cc --profile`, which no CMakeLists.txt can undo by resetting its flags.
 * Targets and their files come from CMake's file API. */
#include "driver/cmake_build.h"

#include <dirent.h>
#include <errno.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/files.h"
#include "driver/process.h"

/* Asks for the list of targets, and also marks the folder as zprof's. */
#define QUERY_FILE ".cmake/api/v1/query/client-zprof/codemodel-v2"
#define REPLY_FOLDER ".cmake/api/v1/reply"

typedef struct {
    zp_words names, paths;
} executable_targets;

/* Makes the folders on the way to it too. With no `text` it makes only those. */
static bool create_in(const char *folder, const char *name, const char *text,
                      ecoprof_error *error) {
    char *path = zp_format("%s/%s", folder, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    FILE *file = text ? fopen(path, "we") : NULL;
    if (file) fputs(text, file);
    bool is_made = text ? file && fclose(file) == 0 : zp_is_folder(path);
    if (!is_made)
        ecoprof_fail(error, "cannot write in %s: %s; choose another folder with --build-dir",
                     folder, strerror(errno));
    free(path);
    return is_made;
}

static bool claim_build_folder(const char *build, ecoprof_error *error) {
    if (zp_folder_has(build, QUERY_FILE)) return create_in(build, "profile/", NULL, error);
    if (zp_folder_has(build, "CMakeCache.txt") || zp_folder_has(build, "CMakeLists.txt"))
        return ecoprof_fail(error, "%s is not zprof's own build folder; give --build-dir a new one",
                            build);
    if (!zp_is_folder(build) && !create_in(build, ".gitignore", "*\n", error)) return false;
    return create_in(build, QUERY_FILE, "", error) && create_in(build, "profile/", NULL, error);
}

static bool run_cmake(zp_words *words, const char *folder, const char *step, ecoprof_error *error) {
    char *printed;
    bool succeeded = zp_process_run_tool(words, &printed, error);
    if (!succeeded && *printed) {
        fputs(printed, stderr);
        ecoprof_fail(error, "CMake could not %s %s; mend the errors above", step, folder);
    }
    free(printed);
    zp_strings_free(words);
    return succeeded;
}

static void add_language(zp_words *words, const char *language, const char *command,
                         const char *flags_variable, const char *flags) {
    const char *inherited = getenv(flags_variable);
    zp_words_add_format(words, "-DCMAKE_%s_COMPILER=%s;%s;--profile", language, zp_tool_path(),
                        command);
    zp_words_add_format(words, "-DCMAKE_%s_FLAGS=%s %s", language, inherited ? inherited : "",
                        flags);
}

static bool configure(const zp_cmake_project *project, const char *build, ecoprof_error *error) {
    zp_words definitions = {0};
    zp_words compiler_flags = {0};
    for (size_t i = 0; i < project->flags->count; i++) {
        const char *flag = project->flags->items[i];
        bool is_definition = zp_starts_with(flag, "-D") ||
                             (i > 0 && strcmp(project->flags->items[i - 1], "-D") == 0);
        ZP_WORDS_ADD(is_definition ? &definitions : &compiler_flags, flag);
    }
    char *flags = zp_words_join(&compiler_flags);
    zp_words words = {0};
    ZP_WORDS_ADD(&words, "cmake", "-S", project->folder, "-B", build, "--no-warn-unused-cli",
                 "-DCMAKE_BUILD_TYPE=RelWithDebInfo");
    add_language(&words, "C", "cc", "CFLAGS", flags);
    add_language(&words, "CXX", "c++", "CXXFLAGS", flags);
    zp_words_append(&words, &definitions);
    free(flags);
    zp_strings_free(&compiler_flags);
    zp_strings_free(&definitions);
    return run_cmake(&words, project->folder, "configure", error);
}

static const char *text_at(json_object *root, const char *pointer) {
    json_object *found;
    bool is_text = root && json_pointer_get(root, pointer, &found) == 0 &&
                   json_object_is_type(found, json_type_string);
    return is_text ? json_object_get_string(found) : "";
}

static void note_target(executable_targets *targets, const char *build, const char *reply_name) {
    char *reply_path = zp_format("%s/" REPLY_FOLDER "/%s", build, reply_name);
    json_object *reply = json_object_from_file(reply_path);
    const char *path = text_at(reply, "/artifacts/0/path");
    if (*path && strcmp(text_at(reply, "/type"), "EXECUTABLE") == 0) {
        ZP_WORDS_ADD(&targets->names, text_at(reply, "/name"));
        if (path[0] == '/')
            ZP_WORDS_ADD(&targets->paths, path);
        else
            zp_words_add_format(&targets->paths, "%s/%s", build, path);
    }
    json_object_put(reply);
    free(reply_path);
}

static executable_targets list_executables(const char *build) {
    executable_targets targets = {0};
    char *folder = zp_format("%s/" REPLY_FOLDER, build);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (zp_starts_with(entries[i]->d_name, "target-"))
            note_target(&targets, build, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
    return targets;
}

/* Returns the target's index, or the count of `names` if there is none to choose. */
static size_t choose_target(const zp_cmake_project *project, const zp_words *names,
                            ecoprof_error *error) {
    for (size_t i = 0; i < names->count; i++)
        if (project->target ? strcmp(names->items[i], project->target) == 0 : names->count == 1)
            return i;
    char *list = zp_words_join(names);
    if (names->count == 0)
        ecoprof_fail(error, "%s builds no executable; add one that uses the code", project->folder);
    else if (project->target)
        ecoprof_fail(error, "%s has no executable '%s'; give --target one of: %s", project->folder,
                     project->target, list);
    else
        ecoprof_fail(error, "%s has several executables; give --target one of: %s", project->folder,
                     list);
    free(list);
    return names->count;
}

static bool build_target(const char *build, const char *target, ecoprof_error *error) {
    zp_words words = {0};
    ZP_WORDS_ADD(&words, "cmake", "--build", build, "--target", target);
    if (!getenv("CMAKE_BUILD_PARALLEL_LEVEL"))
        zp_words_add_format(&words, "-j%ld", sysconf(_SC_NPROCESSORS_ONLN));
    return run_cmake(&words, target, "build", error);
}

char *zp_cmake_build(const zp_cmake_project *project, char **profile, ecoprof_error *error) {
    const char *separator = zp_ends_with(project->folder, "/") ? "" : "/";
    char *build = project->build_folder ? zp_format("%s", project->build_folder)
                                        : zp_format("%s%sbuild-zprof", project->folder, separator);
    char *program = NULL;
    bool is_claimed = claim_build_folder(build, error);
    if (is_claimed && !project->is_quiet) zp_say("building in %s", build);
    if (is_claimed && configure(project, build, error)) {
        executable_targets targets = list_executables(build);
        size_t chosen = choose_target(project, &targets.names, error);
        if (chosen < targets.names.count &&
            build_target(build, targets.names.items[chosen], error)) {
            program = zp_format("%s", targets.paths.items[chosen]);
            *profile =
                zp_format("%s/profile/%s" ECOPROF_SUFFIX, build, targets.names.items[chosen]);
        }
        zp_strings_free(&targets.names);
        zp_strings_free(&targets.paths);
    }
    free(build);
    return program;
}
