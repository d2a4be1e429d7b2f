/* AFL++ keeps the child of its fork server stopped between inputs, and may leave it so when it
 * ends. The runner clears such children away, but it may have been killed itself. */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

static void die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

__attribute__((constructor)) void orphans_prevent(void);

void orphans_prevent(void)
{
    pthread_atfork(NULL, NULL, die_with_parent);
}
