#include "forms.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "host/host.h"
#include "support/unit.h"

#include <ctype.h>

static const struct form {
    const char *start, *blank, *line_end;
    bool upper_case, no_final_line_end;
    const char *finish;
} forms[] = {
    {"", " ", "\n", false, false, ""},
    {"", " ", "\r\n", false, false, "\x1a"},
    {"", " ", "\r", false, false, ""},
    {"\ufeff", " ", "\r\n", false, true, ""},
    {"", " ", "\n", true, true, "\x1a\x1a\n"},
    {"\n\n", "\t", "\n\n", false, false, ""},
    {"  ", "  \t ", " \n \n ", true, false, ""},
    {"\u00a0", "\u00a0", "\u00a0\n", false, false, ""},
    {"", "\xa0", "\n", false, false, ""},
    {"", "\u202f", "\u2007\n", false, false, ""},
    {"\u3000", "\u2002", "\n\f", false, false, "\u2003"},
    {"\f", "\u1680\u2000\u200a\u205f\v", "\xc2\x85\u2028\u2029\n", false, false, ""},
};

static void save(struct buffer *text, const char *job, const struct form *form)
{
    buffer_add_text(text, form->start);
    for (; *job; job++) {
        if (*job == ' ')
            buffer_add_text(text, form->blank);
        else if (*job != '\n')
            buffer_format(text, "%c", form->upper_case ? toupper(*job) : *job);
        else if (job[1] || !form->no_final_line_end)
            buffer_add_text(text, form->line_end);
    }
    buffer_add_text(text, form->finish);
}

static void assert_names_utf16(const struct spoold_plugin *plugin, const char *job,
                               const char *mark, bool big_endian)
{
    SCOPED_BUFFER(text);
    buffer_add_text(&text, mark);
    for (; *job; job++)
        buffer_format(&text, "%c%c", big_endian ? 0 : *job, big_endian ? *job : 0);
    struct answer answer = answer_bytes(plugin, "", text.data, text.size);
    assert_int_equal(answer.verdict, VERDICT_BAD_INPUT);
    assert_contains(answer.text, "found UTF-16");
    assert_true(plugin->probe(text.data, text.size) > 0);
    assert_true(plugin->complete(text.data, text.size));
    assert_false(plugin->complete(text.data, text.size / 2));
    answer_free(&answer);
}

static void assert_names_invisible(const struct spoold_plugin *plugin, const char *job)
{
    for (size_t at = 0; job[at]; at++) {
        SCOPED_BUFFER(text);
        buffer_format(&text, "%.*s\u00ad%s", (int)at, job, job + at);
        assert_rejects(plugin, "", buffer_text(&text), "<U+00AD>");
        assert_int_equal(probe_text(plugin, text.data), probe_text(plugin, job));
    }
}

void assert_solves_every_form(const struct spoold_plugin *plugin, const char *job,
                              const char *result)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        SCOPED_BUFFER(text);
        save(&text, job, &forms[i]);
        assert_solves(plugin, "", buffer_text(&text), result);
        assert_int_equal(probe_text(plugin, text.data), probe_text(plugin, job));
        assert_true(forms[i].no_final_line_end || plugin->complete(text.data, text.size));
    }
    assert_names_invisible(plugin, job);
    assert_names_utf16(plugin, job, "\xff\xfe", false);
    assert_names_utf16(plugin, job, "\xfe\xff", true);
    assert_names_utf16(plugin, job, "", false);
    assert_names_utf16(plugin, job, "", true);
}

void assert_complete_from(const struct spoold_plugin *plugin, const char *head, const char *rest)
{
    SCOPED_BUFFER(text);
    buffer_format(&text, "%s%s", head, rest);
    /* Of a long file, only the sizes at either end. */
    for (size_t size = 0; size <= text.size; size++) {
        if (size > 300 && size + 300 < strlen(head))
            size = strlen(head) - 300;
        char *exact = memcpy(memory_zeroed(size), text.data, size);
        bool complete = plugin->complete(exact, size);
        free(exact);
        if (complete != (size >= strlen(head)))
            fail_msg("%s: \"%.*s\"", complete ? "complete" : "not complete", (int)size, text.data);
    }
}

void assert_breaches(const struct spoold_plugin *plugin, const char *job, const char *part)
{
    struct answer answer = answer_text(plugin, "", job);
    assert_int_equal(answer.verdict, VERDICT_SOLVED);
    answer_free(&answer);
    assert_rejects(plugin, "strict=yes", job, part);
}

void assert_generates_valid(const struct spoold_plugin *plugin, const char *options)
{
    struct host host;
    struct problem problem;
    assert_true(host_open(&host, (size_t)1 << 30, 1 << 20, &problem));
    assert_true(host_attach(&host, plugin, options, &problem));
    for (uint64_t seed = 0; seed < 300; seed++) {
        assert_int_equal(host_generate(&host, seed, 0), VERDICT_SOLVED);
        SCOPED_BUFFER(job);
        buffer_add(&job, host.output.arena.data, host.output.size);
        assert_in_range(probe_text(plugin, buffer_text(&job)), 90, SPOOLD_PROBE_MAX);
        assert_true(plugin->complete(job.data, job.size));
        if (host_solve(&host, job.data, job.size) != VERDICT_SOLVED)
            fail_msg("%s in\n%s", host.output.diagnostic.message, job.data);
    }
    host_close(&host);
}

static struct answer answer_on(struct spoold_plugin plugin, const struct paths *paths,
                               enum path path, const char *options, const char *data, size_t size)
{
    plugin.process = paths->process[path];
    return answer_bytes(&plugin, options, data, size);
}

void assert_paths_agree(const struct spoold_plugin *plugin, const struct paths *paths,
                        const char *options, const char *data, size_t size)
{
    struct answer plain = answer_on(*plugin, paths, PATH_PLAIN, options, data, size);
    for (enum path path = PATH_FAST; path < PATH_PLAIN; path++) {
        struct answer fast = answer_on(*plugin, paths, path, options, data, size);
        assert_string_equal(fast.text, plain.text);
        answer_free(&fast);
    }
    answer_free(&plain);
}

void assert_paths_agree_near(const struct spoold_plugin *plugin, const struct paths *paths,
                             const char *options, const char *head, const char *rest)
{
    /* Separators, the digits' neighbours, and bytes one bit away from a space or a digit. */
    static const char strays[] = " \t\n\r,\"029/:Ee\xa0\xb0\xff";
    SCOPED_BUFFER(text);
    buffer_format(&text, "%s%s", head, rest);
    struct answer whole = answer_bytes(plugin, options, text.data, text.size);
    assert_int_equal(whole.verdict, VERDICT_SOLVED);
    answer_free(&whole);
    for (size_t at = strlen(head); at < text.size; at++) {
        assert_paths_agree(plugin, paths, options, text.data, at + 1);
        char original = text.data[at];
        for (size_t i = 0; i < sizeof strays; i++) { /* The NUL is one of them. */
            text.data[at] = strays[i];
            assert_paths_agree(plugin, paths, options, text.data, text.size);
        }
        text.data[at] = original;
    }
}

int probe_text(const struct spoold_plugin *plugin, const char *text)
{
    size_t size = strlen(text);
    char *exact = memcpy(memory_zeroed(size), text, size);
    int score = plugin->probe(exact, size);
    free(exact);
    return score;
}
