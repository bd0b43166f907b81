/* Recognizes the standard include folders by their names. The -isystem folders are read from the
 * compiler's command line, which the plugin can do because it runs inside the compiler. */
#include "system_headers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPTION "-isystem"

static bool is_in_standard_folder(const char *path) {
    static const char *const parts[] = {"/usr/include/", "/usr/local/include/", "/include/c++/",
                                        "/lib/clang/", "/lib/gcc/"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(path, parts[i])) return true;
    return false;
}

static bool is_inside(const char *real_path, const char *folder) {
    char real_folder[PATH_MAX];
    if (!realpath(folder, real_folder)) return false;
    size_t length = strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && real_path[length] == '/';
}

static bool is_in_isystem_folder(const char *path) {
    char real_path[PATH_MAX];
    FILE *command_line = realpath(path, real_path) ? fopen("/proc/self/cmdline", "re") : NULL;
    if (!command_line) return false;
    char *word = NULL;
    size_t capacity = 0;
    bool found = false, folder_is_next = false;
    while (!found && getdelim(&word, &capacity, '\0', command_line) > 0) {
        if (folder_is_next) found = is_inside(real_path, word);
        if (strncmp(word, OPTION, strlen(OPTION)) == 0)
            found = is_inside(real_path, word + strlen(OPTION));
        folder_is_next = strcmp(word, OPTION) == 0;
    }
    free(word);
    fclose(command_line);
    return found;
}

bool zp_is_system_header(const char *path) {
    if (is_in_standard_folder(path)) return true;
    /* Neighbouring functions mostly come from one file. */
    static _Thread_local char last_path[PATH_MAX];
    static _Thread_local bool last_answer;
    if (strcmp(path, last_path) != 0) {
        snprintf(last_path, sizeof last_path, "%s", path);
        last_answer = is_in_isystem_folder(path);
    }
    return last_answer;
}
