/* A tournament in which all matches that open alike are played as one.
 *
 * At first everybody faces everybody, with no history. Each round splits both sides into those who
 * trade and those who cheat, which leaves up to four smaller meetings, each with one history of its
 * own. Once an opening decides the match, every player on one side scores the same against every
 * player on the other, and is paid for all of them at once.
 *
 * An opponent has two moves a round and soon repeats a history, so a behaviour takes part in a
 * bounded number of openings however large the field is: the work is linear in the behaviours.
 *
 * The tables are bit-sliced in blocks of 64, so one AND splits a block.
 */
#include "tournament.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 64 };

/* Some of the behaviours of one block; never none. */
struct slice {
    size_t block;
    uint64_t members;
};

/* Behaviours that have all made the same moves, and the history that they are in. */
struct side {
    struct slice *slices;
    size_t count;
    unsigned history;
    int64_t programs; /* How many have those behaviours. */
    int64_t owed;     /* What each of them has won and not yet been paid. */
};

struct tournament {
    const struct rules *rules;
    struct behaviour *behaviours;
    size_t blocks;
    uint64_t *cheats; /* By history and then block: the members that cheat there. */
    struct opening our_opening, their_opening;
};

static struct behaviour *first_member(const struct tournament *tournament, struct slice slice)
{
    return &tournament
                ->behaviours[slice.block * BLOCK_SIZE + (size_t)__builtin_ctzll(slice.members)];
}

static int64_t count_programs(const struct tournament *tournament, const struct side *side)
{
    int64_t programs = 0;
    for (size_t i = 0; i < side->count; i++)
        for (struct slice rest = side->slices[i]; rest.members; rest.members &= rest.members - 1)
            programs += first_member(tournament, rest)->programs;
    return programs;
}

static void pay(const struct tournament *tournament, const struct side *side, int64_t amount)
{
    for (size_t i = 0; i < side->count; i++)
        for (struct slice rest = side->slices[i]; rest.members; rest.members &= rest.members - 1)
            first_member(tournament, rest)->total += amount;
}

/* Only the smaller part of a side is ever visited: the other is the rest. */
static enum move smaller_part(const struct side parts[2])
{
    return parts[CHEAT].count < parts[TRADE].count ? CHEAT : TRADE;
}

/* Divides a side by its next move. The parts are kept in `room`; returns what is left of it. */
static struct slice *split(const struct tournament *tournament, const struct side *side,
                           struct side parts[2], struct slice *room)
{
    const uint64_t *cheats = tournament->cheats + side->history * tournament->blocks;
    struct side trading = {.slices = room}, cheating = {.slices = room + side->count};
    for (size_t i = 0; i < side->count; i++) {
        struct slice slice = side->slices[i];
        uint64_t cheaters = slice.members & cheats[slice.block], traders = slice.members ^ cheaters;
        /* An empty slice is written and then overwritten: a branch here would be unpredictable. */
        trading.slices[trading.count] = (struct slice){slice.block, traders};
        trading.count += traders != 0;
        cheating.slices[cheating.count] = (struct slice){slice.block, cheaters};
        cheating.count += cheaters != 0;
    }
    parts[TRADE] = trading;
    parts[CHEAT] = cheating;
    enum move few = smaller_part(parts);
    parts[few].programs = count_programs(tournament, &parts[few]);
    parts[!few].programs = side->programs - parts[few].programs;
    return room + 2 * side->count;
}

static void rejoin(const struct tournament *tournament, struct side *side,
                   const struct side parts[2])
{
    enum move few = smaller_part(parts);
    pay(tournament, &parts[few], parts[few].owed - parts[!few].owed);
    side->owed += parts[!few].owed;
}

/* Adds to what each side is owed for its matches against the other, which have run for `played`
 * rounds. Until two players have moved differently, the two sides are one. */
static void meet(struct tournament *tournament, struct side *us, struct side *them, unsigned played,
                 struct slice *room)
{
    const struct rules *rules = tournament->rules;
    struct opening *our = &tournament->our_opening, *their = &tournament->their_opening;
    if (opening_decides(our, rules, played, us->history)) {
        us->owed += opening_final_score(our, rules, played, us->history) * them->programs;
        if (them != us)
            them->owed += opening_final_score(their, rules, played, them->history) * us->programs;
        return;
    }

    struct side ours[2], others[2], *theirs = them == us ? ours : others;
    room = split(tournament, us, ours, room);
    if (them != us)
        room = split(tournament, them, theirs, room);
    our->round_of[us->history] = their->round_of[them->history] = (uint8_t)(played + 1);
    for (enum move mine = TRADE; mine <= CHEAT; mine++) {
        for (enum move yours = them == us ? mine : TRADE; yours <= CHEAT; yours++) {
            if (ours[mine].count == 0 || theirs[yours].count == 0)
                continue;
            ours[mine].history = history_after(us->history, mine, yours);
            theirs[yours].history = history_after(them->history, yours, mine);
            our->score[played + 1] = our->score[played] + rules->payoff[mine][yours];
            their->score[played + 1] = their->score[played] + rules->payoff[yours][mine];
            meet(tournament, &ours[mine], &theirs[yours], played + 1, room);
        }
    }
    our->round_of[us->history] = their->round_of[them->history] = 0;
    rejoin(tournament, us, ours);
    if (them != us)
        rejoin(tournament, them, theirs);
}

static void enter(struct tournament *tournament, struct side *everybody, size_t index)
{
    struct behaviour *behaviour = &tournament->behaviours[index];
    size_t block = index / BLOCK_SIZE, place = index % BLOCK_SIZE;
    everybody->slices[block].block = block;
    everybody->slices[block].members |= UINT64_C(1) << place;
    everybody->programs += behaviour->programs;
    for (unsigned history = 0; history < HISTORY_COUNT; history++)
        tournament->cheats[history * tournament->blocks + block] |=
            (uint64_t)table_move(behaviour->table, history) << place;

    /* Everybody meets everybody, but a program does not play itself. */
    behaviour->total = -match_score(tournament->rules, behaviour->table, behaviour->table);
}

bool tournament_sliced(const struct rules *rules, struct behaviour *behaviours, size_t count)
{
    if (count == 0)
        return true;
    size_t blocks = (count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint64_t *cheats = calloc(HISTORY_COUNT * blocks, sizeof *cheats);
    /* Everybody, and then two parts of two sides for each round of the longest opening. */
    struct slice *slices = calloc((1 + 4 * HISTORY_COUNT) * blocks, sizeof *slices);
    bool allocated = cheats && slices;
    if (allocated) {
        struct tournament tournament = {
            .rules = rules, .behaviours = behaviours, .blocks = blocks, .cheats = cheats};
        struct side everybody = {.slices = slices, .count = blocks, .history = HISTORY_NONE};
        for (size_t i = 0; i < count; i++)
            enter(&tournament, &everybody, i);
        meet(&tournament, &everybody, &everybody, 0, slices + blocks);
        pay(&tournament, &everybody, everybody.owed);
    }
    free(slices);
    free(cheats);
    return allocated;
}
