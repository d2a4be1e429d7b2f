#include "blocks/small.h"

#include "blocks/group.h"

static const int8_t homes[SMALL_BLOCKS] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                           11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                           22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

/* One word of a mask, in every lane. */
static inline vector_bytes repeat_lane(const vector_words *mask, size_t lane)
{
    return vector_repeat((const int8_t *)mask + lane * WORD_SIZE);
}

/* Returns all ones if the command is ignored. */
static inline vector_words obey(struct small_world *world, const struct group *group, size_t lane)
{
    uint64_t a = group->a[lane], b = group->b[lane];
    vector_bytes from = vector_repeat(&world->place[a]), to = vector_repeat(&world->place[b]);
    vector_bytes above_a = vector_repeat(&world->depth[a]);
    vector_bytes above_b = vector_repeat(&world->depth[b]);
    vector_bytes move = repeat_lane(&group->move, lane), onto = repeat_lane(&group->onto, lane);
    vector_words ignored = (vector_words)(from == to);

    /* How many blocks go home from each stack, and how many are carried. */
    vector_bytes home_a = above_a & move, home_b = above_b & onto, pile = (above_a & ~move) + 1;
    for (size_t first = 0; first < SMALL_BLOCKS; first += VECTOR_SIZE) {
        vector_bytes place = vector_load(world->place + first);
        vector_bytes depth = vector_load(world->depth + first);
        vector_bytes in_a = (vector_bytes)((vector_words)(place == from) & ~ignored);
        vector_bytes in_b = (vector_bytes)((vector_words)(place == to) & ~ignored);
        vector_bytes below_a = depth > above_a;

        depth -= (in_a & home_a) | (in_b & home_b);
        vector_bytes goes_home = depth < 0;
        depth += (in_b & pile) - (in_a & below_a & pile);
        depth &= ~goes_home;
        place = vector_select(in_a & ~below_a, to, place);
        place = vector_select(goes_home, vector_load(homes + first), place);
        memcpy(world->place + first, &place, sizeof place);
        memcpy(world->depth + first, &depth, sizeof depth);
    }
    return ignored;
}

/* Each command waits for the one before it, so the next group is read meanwhile. That leaves the
 * last group of a listing for the next. Returns how many commands have been obeyed. */
static size_t run_listed(struct small_world *world, const struct listing *listing, size_t listed,
                         uint32_t blocks, vector_words *ignored)
{
    size_t count = 0;
    struct group next = group_read(listing, 0, blocks);
    for (; count + 2 * (size_t)VECTOR_WORDS <= listed && !vector_any(next.faults);
         count += VECTOR_WORDS) {
        struct group group = next;
        next = group_read(listing, count + VECTOR_WORDS, blocks);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < VECTOR_WORDS; lane++)
            *ignored -= obey(world, &group, lane);
    }
    return count;
}

struct tally VECTOR_NAME(small_run)(struct small_world *world, struct scanner *scanner,
                                    uint32_t blocks)
{
    size_t commands = 0, count;
    vector_words ignored = {0};
    do {
        struct listing listing;
        size_t listed = group_list(&listing, scanner, BLOCKS_BATCH);
        count = listed >= VECTOR_WORDS ? run_listed(world, &listing, listed, blocks, &ignored) : 0;
        group_take(&listing, scanner, count);
        commands += count;
    } while (count > 0);
    return (struct tally){.commands = commands, .ignored = (size_t)ignored[0]};
}
