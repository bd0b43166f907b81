/* zprof.h's calls for heap snapshots. */
#ifndef ZP_AGENT_API_SNAPSHOTS_H
#define ZP_AGENT_API_SNAPSHOTS_H

#include <zprof.h>

unsigned zp_api_snapshot_take(const char *title);
size_t zp_api_snapshot_count(void);
int zp_api_snapshot_get(size_t index, zprof_snapshot_info *info);
int zp_api_snapshot_find(unsigned uid, zprof_snapshot_info *info);
int zp_api_snapshot_serialize(unsigned uid, const char *path);
int zp_api_snapshot_delete(unsigned uid);
void zp_api_snapshot_delete_all(void);

#endif
