#include "settings/syntax.h"

#include "base/memory.h"

#include <string.h>

#define COMMENT_MARKS "#;"

static bool is_blank(char c)
{
    return c && strchr(SYNTAX_BLANKS, c);
}

static bool is_all_blank(const char *text)
{
    return text[strspn(text, SYNTAX_BLANKS)] == '\0';
}

/* "#*#", "#*", or a last word such as "#*.bak". Any other could be a list that is commented out. */
static bool is_pattern(const char *word)
{
    size_t size = strcspn(word, SYNTAX_BLANKS);
    return word[0] == '#' && memchr(word, '*', size) &&
           (word[size - 1] == '#' || size == 2 || is_all_blank(word + size));
}

/* Whether it has a wildcard, and no word that reads as prose. */
static bool is_list(const char *text)
{
    for (const char *word = text; *(word += strspn(word, SYNTAX_BLANKS));
         word += strcspn(word, SYNTAX_BLANKS))
        if (strcspn(word, "*.") >= strcspn(word, SYNTAX_BLANKS))
            return false;
    return strchr(text, '*') != NULL;
}

static bool check_comment(const char *value, const char *mark, bool patterns,
                          struct problem *problem)
{
    int size = (int)strcspn(mark, SYNTAX_BLANKS);
    if (patterns && mark[0] == '#' && strspn(mark, "#") < (size_t)size && is_list(mark + size))
        return problem_set(problem,
                           "'%.*s' could start a comment or be a pattern; write '# %.*s' for a "
                           "comment, or '[#]%.*s' for a pattern",
                           size, mark, size - 1, mark + 1, size - 1, mark + 1);
    if (patterns && mark[0] == ';' && size == 1 && is_list(mark + 1))
        return problem_set(problem, "';' could start a comment or separate patterns; write '# ' "
                                    "for a comment, or only blanks between patterns");
    if (value + strspn(value, SYNTAX_BLANKS) == mark && (size > 1 || is_all_blank(mark + 1)))
        return problem_set(
            problem,
            "'%.*s' could be a comment or the value; remove it, or leave no blank after '='", size,
            mark);
    return true;
}

bool syntax_cut_comment(char *line, bool patterns, struct problem *problem)
{
    const char *value = line + strcspn(line, "=:");
    value += *value != '\0';
    for (char *mark = line; (mark = strpbrk(mark, COMMENT_MARKS)); mark++) {
        if (mark > line && (!is_blank(mark[-1]) || (patterns && is_pattern(mark))))
            continue;
        if (!check_comment(value, mark, patterns, problem))
            return false;
        *mark = '\0';
        break;
    }
    return true;
}

/* The size of the UTF-8 at `text`, if that is a control, an invisible character or an odd blank. */
static size_t invisible(const char *text, unsigned *code)
{
    static const struct {
        unsigned first, last;
    } ranges[] = {{0x01, 0x08},     {0x0e, 0x1f},     {0x7f, 0xa0},     {0xad, 0xad},
                  {0x61c, 0x61c},   {0x1680, 0x1680}, {0x180e, 0x180e}, {0x2000, 0x200f},
                  {0x2028, 0x202f}, {0x205f, 0x206f}, {0x3000, 0x3000}, {0xfeff, 0xfeff}};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t size = bytes[0] < 0x80 ? 1 : bytes[0] >> 5 == 6 ? 2 : bytes[0] >> 4 == 14 ? 3 : 0;
    *code = bytes[0] & 0xffU >> size;
    for (size_t i = 1; i < size; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (*code >= ranges[i].first && *code <= ranges[i].last)
            return size;
    return 0;
}

static bool refuse_character(unsigned code, struct problem *problem)
{
    return problem_set(problem, "found %s (U+%04X); remove it, or type a plain blank",
                       code == 0xa0 ? "a no-break space" : "an invisible character", code);
}

bool syntax_check_visible(const char *text, size_t size, struct problem *problem)
{
    unsigned code;
    for (size_t i = 0; i < size; i++)
        if (invisible(text + i, &code))
            return refuse_character(code, problem);
    return true;
}

bool syntax_check_ends(const char *value, struct problem *problem)
{
    unsigned code;
    for (const char *at = value; *at; at++) {
        size_t size = invisible(at, &code);
        if (size > 0 && (at == value || at[size] == '\0' || strchr(COMMENT_MARKS, at[size])))
            return refuse_character(code, problem);
    }
    return true;
}

bool syntax_is_quote(const char *text)
{
    static const char *const quotes[] = {"\"",     "'",      "`",      "\u2018", "\u2019",
                                         "\u201c", "\u201d", "\u201e", "\u00ab"};
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (strncmp(text, quotes[i], strlen(quotes[i])) == 0)
            return true;
    return false;
}

/* The ']' of the set that starts at `open`, or NULL. A first ']' is a member. */
static const char *find_set_end(const char *open, const char *end)
{
    const char *first = open + 1 + (open[1] == '!' || open[1] == '^');
    return first < end ? memchr(first + 1, ']', (size_t)(end - first - 1)) : NULL;
}

/* Returns what is wrong, or NULL. */
static const char *find_fault(const char *pattern, const char *end)
{
    if (syntax_is_quote(pattern))
        return "patterns take no quotes; a blank in a name is ?, and a quote is [\"]";
    for (const char *at = pattern; at < end; at++) {
        if (*at == '[' && !(at = find_set_end(at, end)))
            return "a '[' is not closed; a blank in a name is ?, and a bracket is [[]";
        if (*at == '\\' && ++at == end)
            return "a pattern cannot end with a backslash; a blank in a name is ?";
        if (*at == '/')
            return "a pattern is for a file's name, which has no '/'";
        if (strchr(",;|", *at) && (at == pattern || at[-1] != '\\'))
            return "separate the patterns with blanks; a ',', ';' or '|' in a name goes in "
                   "brackets, as [,]";
    }
    return NULL;
}

bool syntax_check_patterns(const char *patterns, struct problem *problem)
{
    while (*(patterns += strspn(patterns, SYNTAX_BLANKS))) {
        size_t size = strcspn(patterns, SYNTAX_BLANKS);
        const char *fault = find_fault(patterns, patterns + size);
        if (fault)
            return problem_set(problem, "%s (found %.*s)", fault, (int)size, patterns);
        patterns += size;
    }
    return true;
}
