/* The summary as data, for a reader that lays it out for itself. */
#ifndef ZP_REPORT_OUTLINE_H
#define ZP_REPORT_OUTLINE_H

#include "report/json.h"

/* Appends the summary's sections to `blocks`, as zp_page_describe gives them: all but the title and
 * the warnings, with no text cut and no row dropped for want of room. `mine` is `selection` with
 * library cost charged to the user's code. A `rows` of 0 lets each table choose. */
void zp_outline_summary(const zp_selection *selection, const zp_selection *mine, unsigned rows,
                        json_object *blocks);

#endif
