#include "support/answer.h"

#include "base/memory.h"
#include "host/host.h"
#include "support/unit.h"

struct answer answer_bytes(const struct spoold_plugin *plugin, const char *options,
                           const char *data, size_t size)
{
    struct host host;
    struct problem problem;
    if (!host_open(&host, (size_t)1 << 30, (size_t)256 << 20, &problem) ||
        !host_attach(&host, plugin, options, &problem))
        fail_msg("%s", problem.text);

    char *exact = memcpy(memory_zeroed(size + 1), data, size);
    enum verdict verdict = host_solve(&host, exact, size);
    free(exact);

    struct buffer text = {0};
    if (verdict == VERDICT_SOLVED)
        buffer_add(&text, host.output.arena.data, host.output.size);
    else
        diagnostic_print(&host.output.diagnostic, "input", &text);
    host_close(&host);
    return (struct answer){verdict, buffer_text(&text), text.size};
}

struct answer answer_text(const struct spoold_plugin *plugin, const char *options, const char *text)
{
    return answer_bytes(plugin, options, text, strlen(text));
}

void answer_free(struct answer *answer)
{
    free(answer->text);
}

void assert_solves(const struct spoold_plugin *plugin, const char *options, const char *text,
                   const char *result)
{
    struct answer answer = answer_text(plugin, options, text);
    assert_string_equal(answer.text, result);
    assert_int_equal(answer.verdict, VERDICT_SOLVED);
    answer_free(&answer);
}

void assert_rejects(const struct spoold_plugin *plugin, const char *options, const char *text,
                    const char *part)
{
    struct answer answer = answer_text(plugin, options, text);
    assert_contains(answer.text, part);
    assert_int_equal(answer.verdict, VERDICT_BAD_INPUT);
    answer_free(&answer);
}
