/* From a snapshot's file to its graph. */
#ifndef ZP_WRITER_SNAPSHOT_GRAPH_H
#define ZP_WRITER_SNAPSHOT_GRAPH_H

#include "heap/graph.h"
#include "writer/snapshot/file.h"
#include "writer/stacks/conversion.h"

/* Fills an empty graph. Returns false, with only part of it there, if the file is damaged. */
bool zp_graph_read(zp_conversion *conversion, zp_snapshot_file *file, zp_graph *graph);

#endif
