/* An action that is set where no hook sees it ends the sampling, and the report says so.
 * routes: plugin
 * expect: warns("took SIGURG")
 */
#include "case.h"

int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

int main(void) { return __sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); }
