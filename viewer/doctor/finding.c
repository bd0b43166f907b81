/* The one way that a check states its result. */
#include <stdarg.h>
#include <stdio.h>

#include "doctor/checks.h"

zp_finding zp_finding_make(zp_health health, const char *remedy, const char *format, ...) {
    zp_finding finding = {.health = health, .remedy = health == ZP_HEALTH_GOOD ? NULL : remedy};
    va_list values;
    va_start(values, format);
    vsnprintf(finding.text, sizeof finding.text, format, values);
    va_end(values);
    return finding;
}
