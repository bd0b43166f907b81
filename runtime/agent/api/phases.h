/* zprof_pause, zprof_resume and zprof_dump. */
#ifndef ZP_AGENT_PHASES_H
#define ZP_AGENT_PHASES_H

void zp_phase_pause(void);
void zp_phase_resume(void);
int zp_phase_dump(const char *path);

#endif
