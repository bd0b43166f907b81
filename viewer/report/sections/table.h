/* Runs the sections of a report, to print them or to hand them to the web page. */
#ifndef ZP_REPORT_SECTIONS_TABLE_H
#define ZP_REPORT_SECTIONS_TABLE_H

#include "report/section.h"

/* Prints the sections of the report's view, as text or JSON. It fills in `report.mine` itself. */
void zp_sections_print(zp_report report, FILE *out);

/* Appends the summary's sections to `blocks`, as zp_page_describe gives them: all but the title and
 * the warnings, with no text cut and no row dropped for want of room. `mine` is `selection` with
 * library cost charged to the user's code. A `rows` of 0 lets each table choose. */
void zp_outline_summary(const zp_selection *selection, const zp_selection *mine, unsigned rows,
                        json_object *blocks);

#endif
