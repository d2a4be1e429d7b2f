/* Grades an answer, and holds the grade to a plain rewriting of both texts. The input is a result,
 * '~', and an answer. */
#include "grade/grade.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "harness/shown.h"
#include "scanner/csv.h"
#include "scanner/unicode.h"

#include <ctype.h>
#include <string.h>

static bool same(const struct buffer *one, const struct buffer *other)
{
    return one->size == other->size &&
           (one->size == 0 || memcmp(one->data, other->data, one->size) == 0);
}

/* Without a byte-order mark or the last line end, and with LF for every other. */
static void unify(struct buffer *to, struct grade_text text)
{
    if (text.end - text.at >= 3 && memcmp(text.at, "\ufeff", 3) == 0)
        text.at += 3;
    for (const char *at = text.at; at < text.end; at++)
        if (*at != '\n' || at == text.at || at[-1] != '\r')
            buffer_add(to, *at == '\r' ? "\n" : at, 1);
    to->size -= to->size > 0 && to->data[to->size - 1] == '\n';
    buffer_text(to);
}

/* Each character as a number, and of the white space only a mark where it parts two words. */
static void squeeze(struct buffer *to, const char *at, const char *end)
{
    for (bool gap = false, after_word = false; at < end; at += unicode_read(at, end).size) {
        struct character next = unicode_read(at, end);
        bool space = next.code == '\n' || (unicode_is_utf8(next) && unicode_is_blank(next.code));
        if (!space) {
            bool word = next.code > 127 || isalnum((int)next.code);
            buffer_add(to, &(char){(char)(gap && after_word && word)}, 1);
            buffer_add(to, &next, sizeof next);
            after_word = word;
        }
        gap = space;
    }
}

static bool alike(struct grade_text one, struct grade_text other)
{
    SCOPED_BUFFER(a);
    SCOPED_BUFFER(b);
    squeeze(&a, one.at, one.end);
    squeeze(&b, other.at, other.end);
    return same(&a, &b);
}

static struct grade_text text_of(const struct buffer *buffer)
{
    return (struct grade_text){buffer->data, buffer->data + buffer->size};
}

/* The lines before the one named agree, and that one does not. */
static void check_line(const struct grade *grade, struct grade_text result,
                       struct grade_text answer)
{
    SCOPED_BUFFER(want);
    SCOPED_BUFFER(got);
    unify(&want,
          (struct grade_text){result.at, grade->expected.at ? grade->expected.at : result.end});
    unify(&got, (struct grade_text){answer.at, grade->got.at ? grade->got.at : answer.end});
    if (grade->verdict == GRADE_WRONG)
        PROMISE(alike(text_of(&want), text_of(&got)) && !alike(grade->expected, grade->got),
                "the line named is not the first wrong one");
    else
        PROMISE(same(&want, &got), "a line before the one named differs");

    uint64_t line = 1;
    for (const char *at = answer.at; grade->got.at && at < grade->got.at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    PROMISE(!grade->got.at || grade->line == line, "the line's number is wrong");
}

/* Whether a spreadsheet splits at commas or at semicolons, no cell starts a formula. */
static void check_shown(struct grade_text line, struct grade_text other)
{
    SCOPED_BUFFER(excerpt);
    SCOPED_BUFFER(room);
    grade_excerpt(&excerpt, line, other);
    PROMISE(shown_lines(excerpt.data, excerpt.size) == 0 && excerpt.size <= 406,
            "an excerpt is not one short line");
    SCOPED_EXACT(cell, buffer_room(&room, CSV_CELL_SIZE(excerpt.size)),
                 CSV_CELL_SIZE(excerpt.size));
    const char *text = csv_cell(cell.data, buffer_text(&excerpt));
    PROMISE(*text == '"' || !strpbrk(text, ",\""), "a cell lacks its quotes");
    for (const char *at = text; at; at = strchr(at, ';')) {
        at += *at == ';';
        at += strspn(at, " \"");
        PROMISE(!*at || !strchr("=+-@", *at), "a cell is a formula: %s", text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *mark = memchr(data, '~', size);
    if (!mark)
        return 0;
    SCOPED_BUFFER(decoded);
    buffer_add(&decoded, mark + 1, size - (size_t)(mark + 1 - data));
    grade_decode(&decoded);
    SCOPED_EXACT(first, data, (size_t)(mark - data));
    SCOPED_EXACT(second, decoded.data, decoded.size);
    struct grade_text result = {first.data, first.data + (mark - data)},
                      answer = {second.data, second.data + decoded.size};
    struct grade grade = grade_answer(result, answer);

    SCOPED_BUFFER(want);
    SCOPED_BUFFER(got);
    unify(&want, result);
    unify(&got, answer);
    enum grade_verdict verdict = same(&want, &got)                      ? GRADE_RIGHT
                                 : alike(text_of(&want), text_of(&got)) ? GRADE_LAYOUT
                                                                        : GRADE_WRONG;
    PROMISE(grade.verdict == verdict, "the verdict is %d, and not %d", grade.verdict, verdict);
    if (verdict != GRADE_RIGHT)
        check_line(&grade, result, answer);
    if (grade.got.at)
        check_shown(grade.got, grade.expected);
    return 0;
}
