/* The entry point by which each binary that the pass compiled gets its probes connected. */
#include "api/api.h"
#include "core/record/names.h"
#include "core/unwind/modules.h"
#include "lifecycle/features.h"
#include "lifecycle/start.h"

#include <unistd.h>

ZP_EXPORT zp_attach_function zprof_agent_attach;

void zprof_agent_attach(uint32_t abi_version, zp_probe_table *table) {
    zp_agent_start(environ);
    if (!zp_process_records()) return;
    if (abi_version != ZP_PROBE_ABI_VERSION) {
        zp_record_note("part of the program was built with another version of zprof, so its "
                       "probes are off; rebuild it");
        return;
    }
    const zp_module *module = zp_module_at((uintptr_t)table);
    if (module) module->record->flags |= ZP_MODULE_PROBED;
    table->api = &zp_api;
    ZP_TELL_FEATURES(attach, table);
}
