/* A solver with every optional function, which reports what its worker hands it. By its input:
 *
 *     residue      count the bytes that are not zero after the input, and in reserved room
 *     print WAY    print for ever, by write, printf, reserve, stdout or stderr
 *     scatter      use much memory, and free it so that malloc would keep it; give the process id
 *     nap          sleep for a second, in steps, so that a pause does not count towards it
 *
 * Any other input is printed as a string, after the option `prefix`. The probe takes any string;
 * it is busy for 3 s by the clock on "busy", and sleeps on "nap" and "coma". A string that ends in
 * a full stop is complete. */
#include <spoold/plugin.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static size_t count_set(const char *data, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += data[i] != 0;
    return count;
}

/* The worker keeps at least a megabyte readable from the start of an input. */
static void find_residue(const struct spoold_input *input, struct spoold_output *output)
{
    size_t after = count_set(input->data + input->size, ((size_t)1 << 20) - input->size);
    size_t lent = count_set(spoold_reserve(output, SPOOLD_RESERVE_MAX), SPOOLD_RESERVE_MAX);
    spoold_printf(output, "%zu %zu", after, lent);
}

static void print_once(const char *way, struct spoold_output *output)
{
    static const char line[1000] = "line";
    if (strcmp(way, "write") == 0) {
        spoold_write(output, line, sizeof line);
    } else if (strcmp(way, "printf") == 0) {
        spoold_printf(output, "%s\n", line);
    } else if (strcmp(way, "reserve") == 0) {
        memcpy(spoold_reserve(output, sizeof line), line, sizeof line);
        spoold_commit(output, sizeof line);
    } else {
        fwrite(line, 1, sizeof line, strcmp(way, "stdout") == 0 ? stdout : stderr);
    }
}

static void scatter(void)
{
    enum { COUNT = 50000, SIZE = 2000 };
    static char *volatile blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        if ((blocks[i] = malloc(SIZE)))
            memset(blocks[i], 1, SIZE);
    for (size_t i = 0; i < COUNT - 1; i++) /* The last one keeps the heap from shrinking. */
        free(blocks[i]);
}

static void nap(void)
{
    for (int step = 0; step < 10; step++)
        usleep(100000);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    if (strncmp(input->data, "print ", strlen("print ")) == 0)
        for (;;)
            print_once(input->data + strlen("print "), output);
    if (strcmp(input->data, "nap") == 0)
        nap();

    if (strcmp(input->data, "residue") == 0) {
        find_residue(input, output);
    } else if (strcmp(input->data, "scatter") == 0) {
        scatter();
        spoold_printf(output, "%d", getpid());
    } else {
        memset(spoold_reserve(output, SPOOLD_RESERVE_MAX), 'x', SPOOLD_RESERVE_MAX);
        spoold_printf(output, "%s%s", input->options[0].text, input->data);
    }
    return SPOOLD_OK;
}

static double seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int probe(const char *data, size_t size)
{
    for (double end = seconds() + 3; strcmp(data, "busy") == 0 && seconds() < end;)
        continue;
    if (strcmp(data, "nap") == 0)
        nap();
    if (strcmp(data, "coma") == 0)
        pause();
    return strlen(data) == size ? SPOOLD_PROBE_MAX : 0;
}

static bool complete(const char *data, size_t size)
{
    return size > 0 && strlen(data) == size && data[size - 1] == '.';
}

static enum spoold_status generate(uint64_t seed, uint64_t size, struct spoold_output *output)
{
    if (size == 0)
        return spoold_error(output, SPOOLD_NOWHERE, "no size");
    spoold_printf(output, "%" PRIu64 " %" PRIu64, seed, size);
    return SPOOLD_OK;
}

static const struct spoold_option options[] = {
    {.name = "prefix", .help = "Put before each echo", .type = SPOOLD_TEXT, .default_value = ""},
    {0},
};

SPOOLD_PLUGIN(.name = "witness", .version = "1", .summary = "Reports what it is handed",
              .process = process, .probe = probe, .options = options, .complete = complete,
              .generate = generate, .reusable = true);
