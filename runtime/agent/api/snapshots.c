#include "api/snapshots.h"

#include "features/snapshot/snapshot.h"

unsigned zp_api_snapshot_take(const char *title) {
    return zp_snapshot_take(title, NULL);
}

size_t zp_api_snapshot_count(void) {
    return zp_snapshots_list(SIZE_MAX, NULL);
}

static int describe(const zp_snapshot_summary *found, zprof_snapshot_info *info) {
    const zp_snapshot_record *record = found->record;
    if (info)
        *info = (zprof_snapshot_info){record->uid, record->title, found->block_count,
                                      found->live_bytes};
    return 0;
}

int zp_api_snapshot_get(size_t index, zprof_snapshot_info *info) {
    zp_snapshot_summary found;
    return index < zp_snapshots_list(index, &found) ? describe(&found, info) : -1;
}

int zp_api_snapshot_find(unsigned uid, zprof_snapshot_info *info) {
    zp_snapshot_summary found;
    return zp_snapshot_find(uid, &found) ? describe(&found, info) : -1;
}

int zp_api_snapshot_serialize(unsigned uid, const char *path) {
    return zp_snapshot_serialize(uid, path) ? 0 : -1;
}

int zp_api_snapshot_delete(unsigned uid) {
    return zp_snapshot_delete(uid) ? 0 : -1;
}

void zp_api_snapshot_delete_all(void) {
    zp_snapshot_summary first;
    while (zp_snapshots_list(0, &first) > 0) zp_snapshot_delete(first.record->uid);
}
