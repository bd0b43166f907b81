/* What `zprof doctor` tries. Each check does the real thing where it can, and leaves nothing
 * behind. */
#ifndef ZP_DOCTOR_CHECKS_H
#define ZP_DOCTOR_CHECKS_H

typedef enum {
    ZP_HEALTH_GOOD,
    ZP_HEALTH_LIMITED, /* profiles are written, but tell less than they could */
    ZP_HEALTH_BROKEN,
} zp_health;

typedef struct {
    zp_health health;
    char text[1200];
    const char *remedy; /* NULL if the text has it, or none is needed */
} zp_finding;

__attribute__((format(printf, 3, 4))) zp_finding
zp_finding_make(zp_health health, const char *remedy, const char *format, ...);

/* zprof's own parts and the compiler. */
zp_finding zp_check_compiler(void);
zp_finding zp_check_trial_run(void);
zp_finding zp_check_dwarf_reader(void);

/* The machine. */
zp_finding zp_check_perf_events(void);
zp_finding zp_check_cpu_timer(void);
zp_finding zp_check_glibc(void);
zp_finding zp_check_kernel(void);
zp_finding zp_check_libc_symbols(void);
zp_finding zp_check_folder(void);
zp_finding zp_check_limits(void);

#endif
