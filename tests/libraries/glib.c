/* GLib: a pool of threads adds up the input's bytes. */
#include <spoold/plugin.h>

#include <glib.h>

static void add(void *byte, void *sum)
{
    g_atomic_int_add((int *)sum, *(const unsigned char *)byte);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    int sum = 0;
    char *bytes = g_memdup2(input->data, input->size);
    GThreadPool *pool = g_thread_pool_new(add, &sum, 4, FALSE, NULL);
    for (size_t i = 0; i < input->size; i++)
        g_thread_pool_push(pool, bytes + i, NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    g_free(bytes);
    spoold_printf(output, "%d", sum);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "glib", .process = process);
