/* Copies a loaded library's file into the recording, for when the writer will not find it: one that
 * was deleted, replaced, or loaded from a memfd. Signal-safe, and it needs no descriptor. */
#ifndef ZP_AGENT_IMAGES_H
#define ZP_AGENT_IMAGES_H

#include "core/unwind/modules.h"

/* The module must stay loaded meanwhile. Does nothing a second time, or if there is no room. */
void zp_image_keep(zp_module *module, const void *dynamic_section);

#endif
