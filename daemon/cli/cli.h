/* Command lines: one table of flags drives the parsing and the help. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdbool.h>
#include <stddef.h>

enum exit_status {
    EXIT_OK = 0,
    EXIT_JOB_FAILED = 1,
    EXIT_TROUBLE = 2 /* Wrong usage or settings, or the program cannot run. */
};

struct cli_list {
    char **items; /* The caller frees the array. */
    size_t count;
};

/* Set exactly one of `given`, `value` and `values`. */
struct cli_flag {
    const char *name;
    char letter;          /* Or 0. */
    const char *argument; /* Its name in the help. */
    const char *help;
    bool *given;
    const char **value;
    struct cli_list *values;
};

struct cli_command {
    const char *name;  /* "spoolctl solve" */
    const char *usage; /* What follows the name. */
    const char *about;
    const struct cli_flag *flags; /* Ends with a row whose name is NULL. */
    size_t max_operands;
};

/* Flags and operands may come in any order. Answers --help and --version, and reports wrong usage,
 * by exiting. Returns the operands, which lie in argv. Call it before opening any file: it also
 * keeps the numbers of closed standard streams from being used again. */
struct cli_list cli_parse(const struct cli_command *command, int argc, char **argv);

__attribute__((format(printf, 2, 3))) _Noreturn void cli_misuse(const char *command,
                                                                const char *format, ...);
const char *cli_version(void);

/* Flushes standard output. Returns `status`, or EXIT_TROUBLE if any of the output was lost. */
int cli_finish(int status);

#endif
