#include "cli/cli.h"

#include "base/buffer.h"
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_FLAGS 16
enum { HELP = 'h', SHOW_VERSION = 256, FIRST_FLAG };

const char *cli_version(void)
{
    return VERSION;
}

void cli_misuse(const char *command, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    log_error("%s; see '%s --help'", buffer_text(&text), command);
    buffer_free(&text);
    exit(EXIT_TROUBLE);
}

int cli_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    log_error("cannot write the output: %s", strerror(errno));
    return EXIT_TROUBLE;
}

static void print_flag(const struct cli_flag *flag)
{
    SCOPED_BUFFER(form);
    if (flag->letter)
        buffer_format(&form, "-%c, ", flag->letter);
    buffer_format(&form, "--%s %s", flag->name, flag->argument ? flag->argument : "");
    printf("  %-24s %s\n", buffer_text(&form), flag->help);
}

static void print_help(const struct cli_command *command)
{
    printf("Usage: %s %s\n\n%s\n\n", command->name, command->usage, command->about);
    for (const struct cli_flag *flag = command->flags; flag->name; flag++)
        print_flag(flag);
    print_flag(&(struct cli_flag){.name = "help", .letter = HELP, .help = "show this help"});
    print_flag(&(struct cli_flag){.name = "version", .help = "show the version"});
}

static int code_of(const struct cli_command *command, const struct cli_flag *flag)
{
    return flag->letter ? flag->letter : FIRST_FLAG + (int)(flag - command->flags);
}

static void store(const struct cli_flag *flag, char *argument)
{
    struct cli_list *list = flag->values;
    if (flag->given) {
        *flag->given = true;
    } else if (flag->value) {
        *flag->value = argument;
    } else {
        list->items = memory_resize(list->items, list->count + 1, sizeof(char *));
        list->items[list->count++] = argument;
    }
}

static void take(const struct cli_command *command, int code, const char *word)
{
    if (code == HELP || code == SHOW_VERSION) {
        if (code == HELP)
            print_help(command);
        else
            printf("%s %s\n", program_invocation_short_name, cli_version());
        exit(cli_finish(EXIT_OK));
    }
    if (code == ':')
        cli_misuse(command->name, "%s needs a value", word);
    if (code == '?' && strncmp(word, "--", 2) != 0)
        cli_misuse(command->name, "unknown flag '-%c'", optopt);
    if (code == '?')
        cli_misuse(command->name, "unknown flag '%s'", word);
    for (const struct cli_flag *flag = command->flags; flag->name; flag++)
        if (code_of(command, flag) == code)
            store(flag, optarg);
}

/* Otherwise the next file to be opened would get the log, and libuv aborts on closing one of these.
 * The stand-in can be neither read nor written, like the closed stream. */
static void fill_closed_streams(void)
{
    int fd;
    while ((fd = open("/", O_PATH)) >= 0 && fd <= STDERR_FILENO)
        continue;
    io_close(&fd);
}

struct cli_list cli_parse(const struct cli_command *command, int argc, char **argv)
{
    fill_closed_streams();
    struct option options[MAX_FLAGS + 3] = {{"help", no_argument, NULL, HELP},
                                            {"version", no_argument, NULL, SHOW_VERSION}};
    char letters[2 * MAX_FLAGS + 3] = ":h", *letter = letters + 2;
    struct option *option = options + 2;
    for (const struct cli_flag *flag = command->flags; flag->name; flag++) {
        *option++ = (struct option){flag->name, !flag->given, NULL, code_of(command, flag)};
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && !flag->given)
            *letter++ = ':';
    }

    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;)
        take(command, code, argv[optind - 1]);

    struct cli_list operands = {argv + optind, (size_t)(argc - optind)};
    if (operands.count > command->max_operands)
        cli_misuse(command->name, "unexpected argument '%s'",
                   operands.items[command->max_operands]);
    return operands;
}
