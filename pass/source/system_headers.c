/* Recognizes the standard include folders by their names. The -isystem folders are read from the
 * compiler's command line, which the plugin can do because it runs inside the compiler. */
#include "system_headers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPTION "-isystem"

static bool is_in_standard_folder(const char *path) {
    static const char *const parts[] = {"/usr/include/",       "/usr/local/include/",
                                        "-linux-gnu/include/", "/include/c++/",
                                        "/lib/clang/",         "/lib/gcc/"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(path, parts[i])) return true;
    return false;
}

/* The length of the part of `real_path` that follows `folder`, or 0 if it is not inside. */
static size_t length_inside(const char *real_path, const char *folder) {
    char real_folder[PATH_MAX];
    if (!realpath(folder, real_folder)) return 0;
    size_t length = strlen(real_folder);
    bool is_inside = strncmp(real_path, real_folder, length) == 0 && real_path[length] == '/';
    return is_inside ? strlen(real_path + length) : 0;
}

size_t zp_length_in_isystem_folder(const char *path) {
    char real_path[PATH_MAX];
    FILE *command_line = realpath(path, real_path) ? fopen("/proc/self/cmdline", "re") : NULL;
    if (!command_line) return 0;
    char *word = NULL;
    size_t capacity = 0;
    size_t found = 0;
    bool folder_is_next = false;
    while (!found && getdelim(&word, &capacity, '\0', command_line) > 0) {
        if (folder_is_next) found = length_inside(real_path, word);
        if (strncmp(word, OPTION, strlen(OPTION)) == 0)
            found = length_inside(real_path, word + strlen(OPTION));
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
        last_answer = zp_length_in_isystem_folder(path) > 0;
    }
    return last_answer;
}
