/* The parts of glibc that read the system's data, make files or start threads. */
#include <spoold/plugin.h>

#include <iconv.h>
#include <locale.h>
#include <netdb.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wctype.h>

static void use_data(struct spoold_output *output)
{
    char text[64] = "", encoded[] = "\xf0\xd2\xc9", *from = encoded, *to = text;
    iconv(iconv_open("UTF-8", "KOI8-R"), &from, &(size_t){3}, &to, &(size_t){sizeof text});
    spoold_printf(output, "%s\n", text);

    setlocale(LC_ALL, "C.UTF-8");
    spoold_printf(output, "%lc\n", towupper(0xe9));

    setenv("TZ", "Asia/Tokyo", true);
    tzset();
    strftime(text, sizeof text, "%R %Z", localtime(&(time_t){0}));
    spoold_printf(output, "%s\n", text);

    const struct protoent *protocol = getprotobynumber(IPPROTO_TCP);
    const struct servent *service = getservbyport(htons(22), "tcp");
    spoold_printf(output, "%s %s\n", protocol ? protocol->p_name : "6",
                  service ? service->s_name : "22");

    FILE *random = fopen("/dev/urandom", "re");
    spoold_printf(output, "%zu random bytes\n", random ? fread(text, 1, 8, random) : 0);
    if (random)
        fclose(random);
}

static void use_files(struct spoold_output *output)
{
    char text[256] = "";
    FILE *file = tmpfile();
    if (file && fputs("unnamed", file) >= 0 && fseek(file, 0, SEEK_SET) == 0)
        spoold_printf(output, "%s\n", fgets(text, sizeof text, file));
    if (file)
        fclose(file);
    snprintf(text, sizeof text, "%s/XXXXXX", getenv("TMPDIR"));
    spoold_printf(output, "%s\n", mkstemp(text) >= 0 ? "named" : "no file");
}

static void *leave_thread(void *value)
{
    pthread_exit(value);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    use_data(output);
    use_files(output);
    pthread_t thread;
    void *joined = NULL;
    if (pthread_create(&thread, NULL, leave_thread, output) == 0)
        pthread_join(thread, &joined);
    spoold_printf(output, "%s\n", joined == output ? "joined" : "no thread");
    if (!getpwuid(getuid()))
        perror(input->data);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "libc", .process = process);
