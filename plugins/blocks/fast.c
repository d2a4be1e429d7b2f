#include "blocks/fast.h"

#include "blocks/group.h"

/* Returns how many of the commands come before the first fault. */
static inline size_t read_group(const struct listing *listing, size_t first, uint32_t blocks,
                                struct command *commands)
{
    struct group group = group_read(listing, first, blocks);
    vector_words pairs = group.a | group.b << 32; /* Half as many words to take apart. */
    for (size_t i = 0; i < VECTOR_WORDS; i++) {
        struct command *command = &commands[first + i];
        command->source =
            listing->text + listing->ends[(first + i) * COMMAND_TOKENS] - KEYWORD_SIZE;
        command->a = (uint32_t)pairs[i];
        command->b = (uint32_t)(pairs[i] >> 32);
        command->move = group.move[i];
        command->onto = group.onto[i];
    }
    if (!vector_any(group.faults))
        return VECTOR_WORDS;
    size_t sound = 0;
    while (!group.faults[sound])
        sound++;
    return sound;
}

size_t VECTOR_NAME(blocks_read_fast)(struct scanner *scanner, uint32_t blocks,
                                     struct command *commands, size_t room)
{
    struct listing listing;
    size_t listed = group_list(&listing, scanner, room), count = 0;
    for (size_t sound = VECTOR_WORDS; sound == VECTOR_WORDS && count + VECTOR_WORDS <= listed;
         count += sound)
        sound = read_group(&listing, count, blocks, commands);
    group_take(&listing, scanner, count);
    return count;
}
