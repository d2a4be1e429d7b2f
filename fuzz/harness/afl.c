/* Makes up for two things that AFL++ lacks. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* It keeps the child of its fork server stopped between inputs, and may leave it so when it ends.
 * The runner clears such children away, but it may have been killed itself. */
__attribute__((constructor)) void orphans_prevent(void);

void orphans_prevent(void)
{
    pthread_atfork(NULL, NULL, die_with_parent);
}

/* It takes only a signal for a crash. This is the exit() of shared libraries too, but not the one
 * that follows a return from main(). */
#ifdef HARNESS_AFL
__attribute__((visibility("default"))) void exit(int status)
{
    (void)status;
    abort();
}
#endif
