/* A file is sought where --source-map says, then under its own name, and then with more and more of
 * its folders left off, in and above the folders of the run and the binary. */
#include "writer/convert/source_files.h"

#include <ctype.h>
#include <md5.h>
#include <unistd.h>

#include "writer/base/files.h"

enum { MAX_FILE_BYTES = 32 << 20, MAX_FOLDERS_UP = 3 };

typedef enum { AT_OWN_PATH, AT_GIVEN_PATH, AT_GUESSED_PATH } provenance;

static void split_lines(zp_source_file *file, char *text) {
    file->lines.count = 0;
    while (*text) {
        ZP_PUSH(&file->lines, text);
        char *end = strchrnul(text, '\n');
        if (end > text && end[-1] == '\r') end[-1] = '\0';
        text = *end ? end + 1 : end;
        *end = '\0';
    }
}

/* The last identifier of a name, outside brackets. Lambdas and operators have none to look for. */
static size_t find_identifier(const char *name, const char **start) {
    if (strstr(name, "operator") || strpbrk(name, "{[")) return 0;
    *start = name;
    for (int depth = 0; *name; name++) {
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
        if (!depth && zp_starts_with(name, "::")) *start = name + strlen("::");
    }
    size_t length = 0;
    while (isalnum((unsigned char)(*start)[length]) || (*start)[length] == '_') length++;
    return length;
}

/* Every place must exist. Most functions must be named on their line; macros make the rest. */
static bool fits(const zp_source_request *request, const zp_source_file *file) {
    size_t named = 0, unnamed = 0;
    for (size_t i = 0; i < request->line_count; i++) {
        const zp_wanted_line *wanted = &request->lines[i];
        if (wanted->line > file->lines.count || wanted->function_line > file->lines.count)
            return false;
        if (wanted->line && wanted->column > strlen(file->lines.items[wanted->line - 1]) + 1)
            return false;
        const char *identifier;
        size_t length = find_identifier(wanted->function, &identifier);
        if (!length || !wanted->function_line ||
            (i && wanted[-1].function_line == wanted->function_line))
            continue;
        const char *text = file->lines.items[wanted->function_line - 1];
        ++*(memmem(text, strlen(text), identifier, length) ? &named : &unnamed);
    }
    return !unnamed || named > unnamed;
}

static char *read_text(zp_pool *pool, const char *path, struct stat *status) {
    int fd = zp_file_open(path);
    if (fd < 0) return NULL;
    char *text = NULL;
    if (fstat(fd, status) == 0 && status->st_size <= MAX_FILE_BYTES) {
        text = zp_pool_zeroed(pool, (size_t)status->st_size + 1);
        if (!zp_file_read(fd, 0, text, (size_t)status->st_size)) text = NULL;
    }
    close(fd);
    return text;
}

static bool try_path(const zp_source_request *request, const char *path, provenance from,
                     zp_source_file *file) {
    struct stat status;
    char *text = read_text(&file->pool, path, &status), digest[MD5_DIGEST_STRING_LENGTH];
    if (!text) return false;
    bool is_newer = request->built_ns && zp_file_modified_ns(&status) > request->built_ns;
    bool has_digest = *request->digest;
    bool differs = has_digest && strcmp(MD5Data((uint8_t *)text, (size_t)status.st_size, digest),
                                        request->digest) != 0;
    if (from == AT_OWN_PATH) file->is_edited = has_digest ? differs : is_newer;
    if (differs) return false;
    split_lines(file, text);
    if (from == AT_OWN_PATH) return true;
    if (!has_digest && ((is_newer && from == AT_GUESSED_PATH) || !fits(request, file)))
        return false;
    file->is_edited = false;
    file->path = realpath(path, NULL);
    if (file->path) zp_pool_adopt(&file->pool, (char *)file->path);
    return true;
}

static bool try_endings(const zp_source_request *request, const char *folder, const char *name,
                        provenance from, zp_source_file *file) {
    for (const char *rest = name; rest; rest = strchr(rest, '/')) {
        rest += strspn(rest, "/");
        if (try_path(request, zp_pool_format(&file->pool, "%s/%s", folder, rest), from, file))
            return true;
    }
    return false;
}

/* What follows the folder `from` in `name`, or NULL. "." is the folder of every relative name. */
static const char *after_folder(const char *name, const char *from) {
    size_t length = strlen(from);
    if (!length) return *name == '/' ? NULL : name;
    if (strncmp(name, from, length) != 0) return NULL;
    return from[length - 1] == '/' || name[length] == '/' ? name + length : NULL;
}

static bool try_maps(const zp_source_request *request, zp_source_file *file) {
    const char *maps = getenv(ZP_SOURCE_MAP_VARIABLE);
    char *left = maps ? zp_pool_text(&file->pool, maps, strlen(maps)) : NULL;
    for (char *to; (to = strsep(&left, "\n"));) {
        const char *from = zp_file_resolve(&file->pool, NULL, strsep(&to, "="));
        const char *rest = to ? after_folder(request->name, from) : NULL;
        if (rest && try_endings(request, *to ? to : ".", rest, AT_GIVEN_PATH, file)) return true;
    }
    return false;
}

static bool try_nearby(const zp_source_request *request, zp_source_file *file) {
    const char *folders[] = {request->folders[0], request->folders[1]};
    for (int up = 0; up <= MAX_FOLDERS_UP; up++)
        for (size_t i = 0; i < ZP_COUNT_OF(folders); i++) {
            if (!folders[i]) continue;
            if (try_endings(request, folders[i], request->name, AT_GUESSED_PATH, file)) return true;
            folders[i] = zp_file_folder(&file->pool, folders[i]);
        }
    return false;
}

static bool try_server(const zp_source_request *request, zp_source_file *file) {
    const zp_symbol_places *places = request->places;
    if (!places || !places->fetch || *request->name != '/' || !*request->build_id) return false;
    char *path = places->fetch(places->context, request->build_id, request->name);
    bool is_found =
        path && try_path(request, zp_pool_adopt(&file->pool, path), AT_GIVEN_PATH, file);
    file->path = NULL; /* a cache's name for it would say nothing */
    return is_found;
}

bool zp_source_file_find(const zp_source_request *request, zp_source_file *file) {
    return try_maps(request, file) ||
           (*request->name == '/' && try_path(request, request->name, AT_OWN_PATH, file)) ||
           try_nearby(request, file) || try_server(request, file);
}
