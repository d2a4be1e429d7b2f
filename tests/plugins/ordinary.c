/* Everyday use of libc and libm, much of which makes system calls of its own. Nothing is linked.
 * The input is a number; a negative one fails an assertion. */
#undef NDEBUG
#include <spoold/plugin.h>

#include <assert.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static bool sort(struct spoold_output *output)
{
    enum { COUNT = 1 << 18 };
    int *numbers = NULL;
    for (size_t size = 16; size <= COUNT * sizeof *numbers; size *= 2) {
        int *grown = realloc(numbers, size);
        if (!grown) {
            free(numbers);
            return false;
        }
        numbers = grown;
    }
    for (int i = 0; i < COUNT; i++)
        numbers[i] = COUNT - i;
    qsort(numbers, COUNT, sizeof *numbers, ascending);
    spoold_printf(output, "sorted %d to %d\n", numbers[0], numbers[COUNT - 1]);
    free(numbers);
    return true;
}

static void use_text(struct spoold_output *output, const char *text)
{
    regex_t digits;
    if (regcomp(&digits, "^[0-9.]+$", REG_EXTENDED | REG_NOSUB) == 0) {
        spoold_printf(output, "match %d\n", regexec(&digits, text, 0, NULL, 0) == 0);
        regfree(&digits);
    }
    spoold_printf(output, "%s: %s\n", setlocale(LC_ALL, ""), strerror(ENOENT));
    spoold_printf(output, "printed %d\n", printf("debugging\n") + fflush(stdout));
    fprintf(stderr, "debugging\n");
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    char text[64];
    snprintf(text, sizeof text, "%.*s", (int)input->size, input->data);
    double number = strtod(text, NULL);
    assert(number >= 0);
    spoold_printf(output, "root %g, power %g\n", sqrt(number), pow(number, number));
    use_text(output, text);

    strftime(text, sizeof text, "%F %T", gmtime(&(time_t){86400}));
    spoold_printf(output, "%s, hour %d\n", text, localtime(&(time_t){7200})->tm_hour);
    return sort(output) && clock() >= 0 ? SPOOLD_OK : SPOOLD_NO_MEMORY;
}

SPOOLD_PLUGIN(.name = "ordinary", .version = "1", .summary = "Uses libc", .process = process);
