/* The steps of the pass. Each adds one kind of probe or note; the table in pipeline.c orders them.
 */
#ifndef ZP_PASS_STEPS_STEPS_H
#define ZP_PASS_STEPS_STEPS_H

#include "ir/ir.h"

/* allocations.c */
void zp_allocations_keep_apart(zp_unit *unit);
void zp_allocations_probe(zp_unit *unit);

/* api.c */
void zp_api_connect(zp_unit *unit);

/* copies/bytewise_copies.c */
void zp_bytewise_copies_label(zp_unit *unit);
void zp_bytewise_copies_probe(zp_unit *unit);

/* calls/calls.c */
void zp_calls_probe(zp_unit *unit);
void zp_calls_probe_resumptions(zp_unit *unit);
void zp_calls_tune(zp_unit *unit);

/* copies/constructor_copies.c */
void zp_constructor_copies_probe(zp_unit *unit);

/* copies/moves.c */
void zp_moves_tag(zp_unit *unit);

/* compile_command.c */
void zp_compile_command_note(zp_unit *unit);

/* frames.c */
void zp_frames_make_walkable(zp_unit *unit);
void zp_frames_mark(zp_unit *unit);

/* proofs/proofs.c */
void zp_copy_proofs_list(zp_unit *unit);

/* startup.c */
void zp_startup_add(zp_unit *unit);

/* system_folders.c */
void zp_system_folders_note(zp_unit *unit);

/* types/types.c */
void zp_types_list_sites(zp_unit *unit);

/* debug_notes.c */
void zp_debug_names_complete(zp_unit *unit);
void zp_source_digests_list(zp_unit *unit);

#endif
