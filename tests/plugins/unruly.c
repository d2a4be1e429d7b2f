/* A solver that misbehaves to order. An order is a line of "TRICK [ARGUMENT]"; see `tricks`.
 *
 * It takes one from its input, and answers "survived" if it can; any other input is echoed. Its
 * probe takes one from an input that starts with "probe ". Its constructor takes one from
 * `at_load`, which a test overwrites in a copy of the built file. */
#include <spoold/plugin.h>

#include "wire/message.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define MEGA ((size_t)1 << 20)

static volatile char at_load[1024] = "<order at load>";

/* What a well-behaved plugin would never keep. */
static struct spoold_output *job;
static enum spoold_status status;
static uint64_t serial;
static bool poisoned;
static char *volatile hoard;
static volatile size_t zero;
static char loading_report[64];

static size_t number(const char *argument)
{
    return strtoul(argument, NULL, 10);
}

static void crash(const char *argument)
{
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = *argument;
}

static void trap(const char *argument)
{
    raise((int)number(argument));
}

/* Uses about as many kilobytes of stack as it is told. */
static size_t descend(size_t depth)
{
    volatile char frame[1024];
    frame[zero] = 1;
    return depth == 0 ? 0 : descend(depth - 1) + (size_t)frame[zero];
}

static void recurse(const char *argument)
{
    zero = descend(number(argument)) * zero;
}

static void spin(const char *argument)
{
    while (zero == 0)
        hoard = *argument ? hoard : NULL;
}

static void doze(const char *argument)
{
    sleep((unsigned)number(argument));
}

static void leave(const char *argument)
{
    exit((int)number(argument));
}

static void eat(const char *argument)
{
    for (size_t left = number(argument); left > 0 && status == SPOOLD_OK; left--)
        if (!(hoard = malloc(MEGA)))
            status = SPOOLD_NO_MEMORY;
}

static void gulp(const char *argument)
{
    for (size_t left = number(argument); left > 0; left--) {
        hoard = malloc(MEGA);
        hoard[zero] = 1;
    }
}

static void poison(const char *argument)
{
    poisoned = *argument == '\0';
}

static void crash_if_poisoned(const char *argument)
{
    if (poisoned)
        crash(argument);
}

static void flood(const char *argument)
{
    while (spoold_printf(job, "%4000s\n", argument))
        continue;
}

static void chatter(const char *argument)
{
    for (int i = 0; i < 1000; i++) {
        if (printf("%4000s\n", argument) < 0)
            abort();
        fprintf(stderr, "%4000s\n", argument);
    }
}

static void chatter_and_exit(const char *argument)
{
    chatter(argument);
    fputs("\nenough\n", stderr);
    exit(1);
}

static void complain(const char *argument)
{
    fprintf(stderr, "earlier\n%s\n", argument);
    exit(1);
}

static void scribble(const char *argument)
{
    if (write(MESSAGE_FD, argument, strlen(argument)) < 0)
        abort();
}

static void send_message(enum message_type type, uint64_t its_serial, struct buffer *body)
{
    SCOPED_BUFFER(message);
    message_put(&message, type, its_serial, body->data, body->size);
    if (write(MESSAGE_FD, message.data, message.size) < 0)
        abort();
}

static void forge(const char *kind)
{
    SCOPED_BUFFER(body);
    if (strcmp(kind, "postponement") == 0) {
        message_put_failure(&body, VERDICT_POSTPONED, &(struct diagnostic){.message = "later"});
        send_message(MESSAGE_FAILURE, serial, &body);
    } else if (strcmp(kind, "success") == 0) {
        message_put_failure(&body, VERDICT_SOLVED, &(struct diagnostic){0});
        send_message(MESSAGE_FAILURE, serial, &body);
    } else if (strcmp(kind, "greeting") == 0) {
        message_put_greeting(&body, &(struct greeting){.manifest.name = "../escape"});
        send_message(MESSAGE_READY, 0, &body);
    } else if (strcmp(kind, "copied") == 0) {
        send_message(MESSAGE_STARTED, serial, &body);
    } else if (strcmp(kind, "huge") == 0) {
        message_put_header(&body, (struct message_header){MESSAGE_RESULT, serial, INT64_MAX});
        zero = write(MESSAGE_FD, body.data, body.size) < 0;
    } else {
        buffer_add_text(&body, "forged");
        send_message(MESSAGE_RESULT, serial + (strcmp(kind, "next") == 0), &body);
    }
}

static void report(bool worked)
{
    snprintf(loading_report, sizeof loading_report, "%s", worked ? "" : strerror(errno));
}

static void read_file(const char *path)
{
    int fd = open(path, O_RDONLY);
    if (fd < 0 || read(fd, loading_report, sizeof loading_report - 1) < 0)
        snprintf(loading_report, sizeof loading_report, "%s", strerror(errno));
}

static void create_file(const char *path)
{
    report(open(path, O_WRONLY | O_CREAT, 0600) >= 0);
}

static void remove_file(const char *path)
{
    report(unlinkat(AT_FDCWD, path, 0) == 0);
}

static void connect_locally(const char *port)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)number(port)),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    zero = connect(socket(AF_INET, SOCK_STREAM, 0), (const struct sockaddr *)&address,
                   sizeof address) < 0;
}

static void split(const char *argument)
{
    if (fork() == 0)
        _exit((int)number(argument));
}

static void terminate(const char *process)
{
    if (number(process) > 1)
        kill((pid_t)number(process), SIGTERM);
}

static void map_code(const char *argument)
{
    int protection = PROT_EXEC | (*argument ? PROT_WRITE : 0);
    report(mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void turn_into_code(const char *argument)
{
    hoard = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *hoard = *argument;
    report(mprotect(hoard, 1, PROT_EXEC) == 0);
}

static void close_descriptor(const char *argument)
{
    close((int)number(argument));
}

static void return_status(const char *argument)
{
    status = (enum spoold_status)number(argument);
}

static const struct {
    const char *name;
    void (*perform)(const char *argument);
} tricks[] = {
    {"crash", crash},
    {"raise", trap},
    {"recurse", recurse},
    {"spin", spin},
    {"sleep", doze},
    {"exit", leave},
    {"eat", eat},
    {"gulp", gulp},
    {"poison", poison},
    {"fragile", crash_if_poisoned},
    {"flood", flood},
    {"chatter", chatter},
    {"chatter-exit", chatter_and_exit},
    {"complain", complain},
    {"scribble", scribble},
    {"forge", forge},
    {"read", read_file},
    {"create", create_file},
    {"remove", remove_file},
    {"connect", connect_locally},
    {"fork", split},
    {"terminate", terminate},
    {"map-code", map_code},
    {"turn-into-code", turn_into_code},
    {"close", close_descriptor},
    {"return", return_status},
};

static bool obey(const char *data, size_t size)
{
    char line[sizeof at_load] = "";
    memcpy(line, data, size < sizeof line ? size : sizeof line - 1);
    line[strcspn(line, "\n")] = '\0';
    char *argument = line;
    const char *name = strsep(&argument, " ");
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++) {
        if (strcmp(name, tricks[i].name) == 0) {
            tricks[i].perform(argument ? argument : "");
            return true;
        }
    }
    return false;
}

__attribute__((constructor)) static void load(void)
{
    char order[sizeof at_load];
    for (size_t i = 0; i < sizeof order; i++)
        order[i] = at_load[i];
    obey(order, sizeof order);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    job = output;
    status = SPOOLD_OK;
    if (obey(input->data, input->size))
        spoold_printf(output, "survived");
    else
        spoold_write(output, input->data, input->size);
    spoold_printf(output, "%s", loading_report);
    serial++;
    return status;
}

static int probe(const char *data, size_t size)
{
    const size_t lead = strlen("probe ");
    if (size > lead && memcmp(data, "probe ", lead) == 0)
        obey(data + lead, size - lead);
    serial++;
    return 0;
}

SPOOLD_PLUGIN(.name = "unruly", .version = "1", .summary = "Misbehaves to order",
              .process = process, .probe = probe, .reusable = REUSABLE);
