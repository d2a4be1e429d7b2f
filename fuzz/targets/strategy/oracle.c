/* Holds strategy to the reference: its totals, and in JSON its ranks, groups and dead branches. */
#include "solver/oracle.h"

#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "strategy/reference.h"

enum { MOST_PROGRAMS = 100000, DEEPEST = 1000, LONGEST_CONDITION = 5000 };

/* How many the reference plays for one job, all matches together. */
enum { USUAL_ROUNDS = 2000, MOST_ROUNDS = 250000 };

/* Two rounds can have gone in 16 ways, so a match has entered a cycle by round LEAD_IN. */
enum { LONGEST_CYCLE = 16, LEAD_IN = 2 + LONGEST_CYCLE, WATCHED = LEAD_IN + 2 * LONGEST_CYCLE };

struct shape {
    size_t depth, condition;
};

/* What the reference, which recurses and sets no limits, must not be left to find out. In a file
 * that is a job, F occurs only in IF, and a word's other letters give it away as surely. */
static struct shape measure(const struct buffer *clean)
{
    struct shape most = {0};
    bool in_else[DEEPEST + 2];
    size_t depth = 0, tests = 0;
    char previous = 0;
    for (size_t i = 0; i < clean->size && depth <= DEEPEST; i++) {
        char letter = clean->data[i];
        if (letter == 'f') {
            in_else[depth++] = false;
            tests = 0;
        } else if (letter == 'l' && previous == 'e') { /* ELSE: the IFs that have had theirs end. */
            while (depth > 0 && in_else[depth - 1])
                depth--;
            in_else[depth > 0 ? depth - 1 : 0] = true;
        } else if (letter == '.') {
            depth = 0;
        }
        tests += letter == '1' || letter == '2';
        most.depth = depth > most.depth ? depth : most.depth;
        most.condition = tests > most.condition ? tests : most.condition;
        previous = (char)(letter == ' ' || letter == '\n' ? previous : letter);
    }
    return most;
}

/* A match too long to play: watches its start, finds the period of its payoffs, and multiplies. */
static int64_t long_match(const struct reference_field *field, struct reference_rules rules,
                          size_t me, size_t you)
{
    int64_t score[WATCHED + 1], rounds = rules.rounds - LEAD_IN;
    for (rules.rounds = LEAD_IN; rules.rounds <= WATCHED; rules.rounds++)
        score[rules.rounds] = reference_match(field, rules, me, you);
    for (int period = 1; period <= LONGEST_CYCLE; period++) {
        int64_t gain = score[LEAD_IN + period] - score[LEAD_IN];
        int round = LEAD_IN;
        while (round + period <= WATCHED && score[round + period] - score[round] == gain)
            round++;
        if (round + period > WATCHED)
            return rounds / period * gain + score[LEAD_IN + rounds % period];
    }
    promise_broken("a match of the reference has no cycle");
}

static int64_t match(const struct reference_field *field, struct reference_rules rules, size_t me,
                     size_t you)
{
    return rules.rounds > WATCHED ? long_match(field, rules, me, you)
                                  : reference_match(field, rules, me, you);
}

static int64_t total(const struct reference_field *field, struct reference_rules rules, size_t me)
{
    int64_t sum = 0;
    for (size_t you = 0; you < reference_count(field); you++)
        sum += you == me ? 0 : match(field, rules, me, you);
    return sum;
}

static void check_judge(const struct result *result, const struct reference_field *field,
                        struct reference_rules rules)
{
    struct buffer expected = {0};
    for (size_t me = 0; me < reference_count(field); me++)
        buffer_format(&expected, "%3lld\n", (long long)total(field, rules, me));
    result_is(result, buffer_text(&expected));
}

static void check_ranking(const json_t *ranking, const struct reference_field *field,
                          struct reference_rules rules)
{
    PROMISE(json_array_size(ranking) == reference_count(field), "the ranking lacks a program");
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        const json_t *row = json_array_get(ranking, i);
        int64_t points = result_number(row, "total"), rank = 1;
        PROMISE(points == total(field, rules, (size_t)result_number(row, "program") - 1),
                "a total in the ranking is wrong");
        for (size_t j = 0; j < json_array_size(ranking); j++)
            rank += result_number(json_array_get(ranking, j), "total") > points;
        PROMISE(result_number(row, "rank") == rank, "a rank is wrong");
    }
}

static void check_behaviours(const json_t *report, const struct reference_field *field)
{
    size_t distinct = 0, dead = 0;
    for (size_t me = 0; me < reference_count(field); me++) {
        size_t first = 0;
        while (!reference_alike(field, first, me))
            first++;
        distinct += first == me;
        dead += reference_dead_branches(field, me);
    }
    PROMISE((size_t)result_number(report, "behaviours") == distinct, "behaviours are miscounted");
    PROMISE(json_array_size(json_object_get(report, "dead_branches")) == dead,
            "dead branches are miscounted");
}

static void check_answers(const struct job *job, const struct result *result,
                          const struct reference_field *field)
{
    struct reference_rules rules = {(int)job_option(job, "rounds"), (int)job_option(job, "reward"),
                                    (int)job_option(job, "punishment"),
                                    (int)job_option(job, "temptation"),
                                    (int)job_option(job, "sucker")};
    size_t count = reference_count(field);
    size_t each = rules.rounds > WATCHED ? (size_t)WATCHED * WATCHED / 2 : (size_t)rules.rounds;
    size_t rounds = count * count * each;
    if (rounds > MOST_ROUNDS || !pace_allows(rounds / USUAL_ROUNDS, job->file.data, job->file.size))
        return;
    if (result->format == FORMAT_JUDGE)
        check_judge(result, field, rules);
    if (result->format == FORMAT_JSON) {
        check_ranking(json_object_get(result->json, "ranking"), field, rules);
        check_behaviours(result->json, field);
    }
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_RESULT(result, job, file);
    SCOPED_BUFFER(clean);
    layout_clean(&clean, file);
    struct shape shape = measure(&clean);
    if (shape.depth <= DEEPEST && shape.condition > LONGEST_CONDITION)
        return true;

    struct reference_field *field =
        shape.depth <= DEEPEST ? reference_parse(clean.data, clean.size) : NULL;
    if (result_agrees(&result, field && reference_count(field) <= MOST_PROGRAMS)) {
        solver_check_complete(file, size_through_last(file, "#"));
        check_answers(job, &result, field);
    }
    if (field)
        reference_free(field);
    return result.verdict == VERDICT_SOLVED;
}
