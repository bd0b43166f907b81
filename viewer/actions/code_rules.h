/* What the user says about whose code is whose: --own, --library, --wrapper and their variables. */
#ifndef ZP_ACTIONS_CODE_RULES_H
#define ZP_ACTIONS_CODE_RULES_H

#include "analysis/costs/filters.h"
#include "cli/arguments.h"

/* Sets the filters' rules, which last until the next call. */
void zp_code_rules_from(const zp_arguments *arguments, zp_filters *filters);

#endif
