/* zprof_manual MAN BASH ZSH: writes those three files. */
#include "manual/manual.h"

static bool write_file(const char *path, void (*write)(FILE *)) {
    FILE *out = fopen(path, "w");
    if (out) write(out);
    if (out && fclose(out) == 0) return true;
    perror(path);
    return false;
}

int main(int argc, char **argv) {
    return !(argc == 4 && write_file(argv[1], zp_write_man_page) &&
             write_file(argv[2], zp_write_bash_completion) &&
             write_file(argv[3], zp_write_zsh_completion));
}
