/* The files that the driver looks for: zprof's own, programs on PATH, and scratch space. Every
 * string returned is the caller's to free. */
#ifndef ZP_DRIVER_FILES_H
#define ZP_DRIVER_FILES_H

#include <ecoprof.h>

#define ZP_AGENT_FILE "lib/libzprof.so"

/* An environment variable, or NULL if it is unset or empty. It is not to be freed. */
const char *zp_variable(const char *name);

/* The running zprof, as an absolute path. It is not to be freed. */
const char *zp_tool_path(void);

/* `relative` under the folder that holds bin/zprof, so that the whole tree can be moved. */
char *zp_installed_path(const char *relative);

/* The same, or NULL with `error` filled if it cannot be read. */
char *zp_installed_require(const char *relative, ecoprof_error *error);

/* The file that a shell would run for `name`, or NULL. One that is a link to a program called
 * `impostor` is passed over; that may be NULL. */
char *zp_program_find(const char *name, const char *impostor);

bool zp_is_folder(const char *path);
bool zp_folder_has(const char *folder, const char *name);

/* The folder that `path` is in, as written. */
char *zp_folder_of(const char *path);

/* The rest of an open file, with a NUL after it. */
char *zp_read_all(int fd);

/* A new private folder, or NULL. zp_scratch_remove deletes it with all it holds, and frees it. */
char *zp_scratch_create(ecoprof_error *error);
void zp_scratch_remove(char *folder);

#endif
