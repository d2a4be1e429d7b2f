/* A well-behaved solver that does what the first line of its input says. Any other input is echoed.
 *
 *     sleep MS     wait, or until SIGUSR1, then echo; also as "puppet sleep MS", for the probe
 *     spin MS      use the processor, then echo
 *     emit BYTES   give a result of that size
 *     fail         reject the input
 *     whoami       give the plugin's version, the worker's process id and the time
 *     slowly MS    the same, after a wait
 *
 * Every echo starts with the option `prefix`. The probe takes files that start with "puppet". */
#include <spoold/plugin.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef PREFIX_OPTION
#define PREFIX_OPTION "prefix"
#endif

static bool starts_with(const char *data, size_t size, const char *word)
{
    return size >= strlen(word) && memcmp(data, word, strlen(word)) == 0;
}

static bool is_command(const struct spoold_input *input, const char *word, long *number)
{
    char line[32] = "";
    memcpy(line, input->data, input->size < sizeof line ? input->size : sizeof line - 1);
    *number = strtol(line + strlen(word), NULL, 10);
    return starts_with(input->data, input->size, word);
}

static long long nanoseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void on_signal(int number)
{
    (void)number;
}

static void sleep_for(long milliseconds)
{
    signal(SIGUSR1, on_signal);
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void spin(long milliseconds)
{
    long long end = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) + milliseconds * 1000000LL;
    while (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) < end)
        continue;
}

static void emit(struct spoold_output *output, size_t size)
{
    char piece[4096];
    memset(piece, 'x', sizeof piece);
    for (size_t step; size > 0; size -= step) {
        step = size < sizeof piece ? size : sizeof piece;
        if (!spoold_write(output, piece, step))
            return;
    }
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    long number;
    if (is_command(input, "fail", &number))
        return spoold_error(output, 0, "told to fail");
    if (is_command(input, "sleep ", &number) || is_command(input, "puppet sleep ", &number) ||
        is_command(input, "slowly ", &number))
        sleep_for(number);
    if (is_command(input, "spin ", &number))
        spin(number);

    if (is_command(input, "emit ", &number)) {
        emit(output, (size_t)number);
    } else if (is_command(input, "whoami", &number) || is_command(input, "slowly ", &number)) {
        spoold_printf(output, VERSION " %d %lld\n", getpid(), nanoseconds(CLOCK_MONOTONIC));
    } else {
        spoold_printf(output, "%s", input->options[0].text);
        spoold_write(output, input->data, input->size);
    }
    return SPOOLD_OK;
}

static int probe(const char *data, size_t size)
{
    return starts_with(data, size, "puppet") ? SPOOLD_PROBE_MAX : 0;
}

static const struct spoold_option options[] = {
    {.name = PREFIX_OPTION,
     .help = "Put before each echo",
     .type = SPOOLD_TEXT,
     .default_value = ""},
    {0},
};

SPOOLD_PLUGIN(.name = "puppet", .version = VERSION, .summary = "Does as its input says",
              .process = process, .probe = probe, .options = options, .reusable = true);
