/* The interface between spoold and a solver. This file is a whole plugin:
 *
 *     #include <spoold/plugin.h>
 *
 *     static enum spoold_status process(const struct spoold_input *input,
 *                                       struct spoold_output *output)
 *     {
 *         spoold_write(output, input->data, input->size);
 *         return SPOOLD_OK;
 *     }
 *
 *     SPOOLD_PLUGIN(.name = "echo", .version = "1.0", .summary = "Copies its input",
 *                   .process = process);
 *
 * Build it with `cc -shared -fPIC -I PREFIX/include echo.c -o echo.so`. There is nothing to link.
 *
 * Each job runs in a fresh copy of a confined process that has loaded the plugin. The system's
 * libraries and their data work, and so do threads, and files in the working folder. Other files,
 * the network and other processes do not. A job may be run more than once, though only one of its
 * results is published.
 *
 * Within one SPOOLD_ABI, structs grow only at their end and enums only gain values. A plugin
 * built against this header loads in every later spoold of the same ABI.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef SPOOLD_PLUGIN_H
#define SPOOLD_PLUGIN_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPOOLD_ABI 1

/* What process() returns. With anything but SPOOLD_OK, the output is thrown away. */
enum spoold_status {
    SPOOLD_OK = 0,
    SPOOLD_ERROR = 1,    /* The input has no answer; spoold_error() says why. */
    SPOOLD_NO_MEMORY = 2 /* An allocation failed. */
};

/* Options
 *
 * A queue's settings and `spoolctl solve -o` set them. The host checks every value against the
 * plugin's table before any job runs, and draws the help from the same table.
 */

enum spoold_type {
    SPOOLD_INTEGER = 1, /* A whole number from min to max. */
    SPOOLD_BOOLEAN = 2, /* "yes" (1) or "no" (0). */
    SPOOLD_CHOICE = 3,  /* One of the choices; the number is its place among them, from 0. */
    SPOOLD_TEXT = 4     /* Up to 255 bytes, without control characters. */
};

struct spoold_option {
    const char *name; /* Spelt like a plugin's name, and unlike any setting of a queue. */
    const char *help; /* One line. */
    enum spoold_type type;
    const char *default_value; /* As a user would write it: "10", "no", "judge". */
    int64_t min, max;          /* For SPOOLD_INTEGER. */
    const char *choices;       /* For SPOOLD_CHOICE: "judge|explain|json". */
};

struct spoold_value {
    int64_t number;   /* 0 for SPOOLD_TEXT. */
    const char *text; /* The value as written, for every type. */
};

/* Input: read-only, and valid until process() returns.
 *
 * A zero byte follows every input, also that of probe() and complete(), and `size` does not count
 * it. So text can be read as a string, which ends early if the input itself holds a zero byte.
 */

struct spoold_input {
    const char *data; /* Any bytes. Never NULL. */
    size_t size;
    const struct spoold_value *options; /* One for each row of the plugin's table, in its order. */
    size_t memory_limit;                /* About how many bytes the job may allocate. */
};

/* Output
 *
 * The call that takes the result past its limit ends the job with "output too large", and need not
 * return. Any other failure sticks: every later call does nothing, and the job fails whatever
 * process() returns. So a plugin need never check.
 */

/* The host's services. Call them through the functions below. */
struct spoold_output {
    bool (*write)(struct spoold_output *output, const void *data, size_t size);
    bool (*format)(struct spoold_output *output, const char *format, va_list arguments);
    char *(*reserve)(struct spoold_output *output, size_t size);
    void (*commit)(struct spoold_output *output, size_t size);
    void (*error)(struct spoold_output *output, size_t offset, const char *format,
                  va_list arguments);
};

/* Appends bytes to the result. False once the output has failed. */
static inline bool spoold_write(struct spoold_output *output, const void *data, size_t size)
{
    return output->write(output, data, size);
}

/* Appends formatted text to the result. False once the output has failed. */
__attribute__((format(printf, 2, 3))) static inline bool spoold_printf(struct spoold_output *output,
                                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool written = output->format(output, format, arguments);
    va_end(arguments);
    return written;
}

#define SPOOLD_RESERVE_MAX 65536

/* Lends room for up to SPOOLD_RESERVE_MAX bytes at the end of the result, to print into without a
 * copy, until the next call on `output`. NULL once the output has failed. */
static inline char *spoold_reserve(struct spoold_output *output, size_t size)
{
    return output->reserve(output, size);
}

/* Appends the first `size` bytes of the room just reserved. Only these count towards the limit. */
static inline void spoold_commit(struct spoold_output *output, size_t size)
{
    output->commit(output, size);
}

/* The offset of an error that concerns the input as a whole. */
#define SPOOLD_NOWHERE SIZE_MAX

/* Fails the job: `return spoold_error(output, offset, "expected a number");`
 *
 * `offset` is the byte of the input at fault, input->size for its end, or SPOOLD_NOWHERE. The host
 * adds the file's name, the line, the column and an excerpt, and escapes what is not printable.
 * The first error of a job is the one reported. */
__attribute__((format(printf, 3, 4))) static inline enum spoold_status
spoold_error(struct spoold_output *output, size_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output->error(output, offset, format, arguments);
    va_end(arguments);
    return SPOOLD_ERROR;
}

/* The descriptor */

#define SPOOLD_PROBE_SIZE 4096 /* A probe sees at most this many of a file's first bytes. */
#define SPOOLD_PROBE_MAX 100   /* The score of a probe that is certain. */

struct spoold_plugin {
    /* SPOOLD_PLUGIN() fills these in. They tell the host which header the plugin was built with. */
    uint32_t abi, size;
    uint32_t option_size, value_size, input_size, output_size;

    const char *name; /* [a-z0-9][a-z0-9_-]*, up to 63 bytes. It also names the solver's queue. */
    const char *version; /* Change it whenever an answer could change. */
    const char *summary; /* One line. */

    enum spoold_status (*process)(const struct spoold_input *input, struct spoold_output *output);

    /* Optional. Scores the start of a file from 0 (not mine) to SPOOLD_PROBE_MAX. A file dropped
     * outside any queue goes to the one solver with the highest score. Claim damaged files of your
     * format too, so that their owners get your error message. */
    int (*probe)(const char *data, size_t size);

    /* Optional. Up to 32 rows, then one whose name is NULL. */
    const struct spoold_option *options;

    /* Optional. Whether a file is whole, so that no writer will come back to add to it. Such a file
     * starts after `settle`, and any other only after `resume_wait`. Say yes to a damaged file that
     * has its end mark, so that its owner soon gets your error message. */
    bool (*complete)(const char *data, size_t size);

    /* Optional. Writes a valid input, the same one for the same seed and size. A size of 0 asks for
     * a usual one; what other sizes count is the solver's to define. */
    enum spoold_status (*generate)(uint64_t seed, uint64_t size, struct spoold_output *output);

    /* Whether one process may serve many jobs in turn, which is quicker. Set it only if the plugin
     * keeps no state between calls, and frees what it allocates. */
    bool reusable;
};

/* The one symbol that a plugin exports. */
extern __attribute__((visibility("default"))) const struct spoold_plugin spoold_plugin;

#define SPOOLD_PLUGIN(...)                                                                   \
    const struct spoold_plugin spoold_plugin = {.abi = SPOOLD_ABI,                           \
                                                .size = sizeof(struct spoold_plugin),        \
                                                .option_size = sizeof(struct spoold_option), \
                                                .value_size = sizeof(struct spoold_value),   \
                                                .input_size = sizeof(struct spoold_input),   \
                                                .output_size = sizeof(struct spoold_output), \
                                                __VA_ARGS__}

#endif
