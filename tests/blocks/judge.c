#include "blocks/judge.h"

#include "base/buffer.h"
#include "support/unit.h"

static void add_place(struct buffer *text, uint32_t place, struct stack stack)
{
    buffer_format(text, "%u:", place);
    for (uint32_t level = 0; level < stack.height; level++)
        buffer_format(text, " %u", stack.blocks[level]);
    buffer_add_text(text, "\n");
}

void assert_world_is(struct world *world, const char *expected)
{
    SCOPED_BUFFER(one_by_one);
    for (uint32_t place = 0; place < world_size(world); place++)
        add_place(&one_by_one, place, world_stack(world, place));
    assert_string_equal(buffer_text(&one_by_one), expected);

    SCOPED_BUFFER(at_once);
    const struct stacks *stacks = world_stacks(world);
    for (uint32_t place = 0; place < stacks->size; place++)
        add_place(&at_once, place, stacks_at(stacks, place));
    assert_string_equal(buffer_text(&at_once), expected);
}
