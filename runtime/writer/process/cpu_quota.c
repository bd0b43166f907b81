#include "writer/process/cpu_quota.h"

#include <stdio.h>

#include "containers/strings.h"

/* Gives 0 for each that is missing, as in "max 100000". */
static void read_numbers(const char *folder, const char *name, long *first, long *second) {
    char *path = zp_format("%s/%s", folder, name), text[64] = "", *rest;
    FILE *file = fopen(path, "re");
    if (file && !fgets(text, sizeof text, file)) text[0] = '\0';
    if (file) fclose(file);
    free(path);
    *first = strtol(text, &rest, 10);
    if (second) *second = strtol(rest, NULL, 10);
}

static int64_t quota_in(const char *folder, bool is_unified) {
    long quota_us, period_us;
    read_numbers(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", &quota_us, &period_us);
    if (quota_us <= 0 || quota_us > INT64_MAX / 1000) return 0;
    if (!is_unified) read_numbers(folder, "cpu.cfs_period_us", &period_us, NULL);
    return period_us > 0 ? quota_us * 1000 / period_us : 0;
}

static int64_t tighter(int64_t one, int64_t other) {
    return !one || (other && other < one) ? other : one;
}

/* A container may have its own group mounted as the root, which the last step finds. */
static int64_t quota_up_from(char *group, const char *mount, bool is_unified) {
    int64_t quota = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *folder = zp_format("%s%s%s", mount, is_unified ? "" : "/cpu", group);
        quota = tighter(quota, quota_in(folder, is_unified));
        free(folder);
    }
    return quota;
}

static bool has_cpu_controller(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0) return true;
    return false;
}

/* A line is NUMBER:CONTROLLERS:GROUP, and that of version 2 names no controller. */
int64_t zp_cpu_quota_millicores(const char *groups_path, const char *mount) {
    FILE *groups = fopen(groups_path, "re");
    if (!groups) return 0;
    int64_t quota = 0;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, groups) > 0;) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        bool is_unified = group && !*controllers;
        if (is_unified || (group && has_cpu_controller(controllers)))
            quota = tighter(quota, quota_up_from(group, mount, is_unified));
    }
    free(line);
    fclose(groups);
    return quota;
}
