#include "reference.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct stack {
    uint32_t *blocks; /* Bottom first. */
    uint32_t size;
};

struct position {
    struct stack *stack;
    uint32_t height;
};

static struct position find(struct stack *stack, uint32_t block)
{
    for (;; stack++)
        for (uint32_t height = 0; height < stack->size; height++)
            if (stack->blocks[height] == block)
                return (struct position){stack, height};
}

static void push(struct stack *stack, uint32_t block)
{
    stack->blocks[stack->size++] = block;
}

static void uncover(struct stack *stacks, struct position position)
{
    while (position.stack->size > position.height + 1) {
        uint32_t block = position.stack->blocks[--position.stack->size];
        push(&stacks[block], block);
    }
}

static void obey(struct stack *stacks, struct reference_command *command)
{
    struct position a = find(stacks, command->a), b = find(stacks, command->b);
    command->ignored = a.stack == b.stack;
    if (command->ignored)
        return;
    if (command->move)
        uncover(stacks, a);
    if (command->onto)
        uncover(stacks, b);
    for (uint32_t height = a.height; height < a.stack->size; height++)
        push(b.stack, a.stack->blocks[height]);
    a.stack->size = a.height;
}

char *reference_blocks(uint32_t blocks, struct reference_command *commands, size_t count)
{
    struct stack *stacks = memory_zeroed(blocks * sizeof *stacks);
    uint32_t *room = memory_zeroed((size_t)blocks * blocks * sizeof *room);
    for (uint32_t place = 0; place < blocks; place++) {
        stacks[place].blocks = room + (size_t)place * blocks;
        push(&stacks[place], place);
    }

    for (size_t i = 0; i < count; i++)
        obey(stacks, &commands[i]);

    struct buffer result = {0};
    for (uint32_t place = 0; place < blocks; place++) {
        buffer_format(&result, "%" PRIu32 ":", place);
        for (uint32_t height = 0; height < stacks[place].size; height++)
            buffer_format(&result, " %" PRIu32, stacks[place].blocks[height]);
        buffer_add_text(&result, "\n");
    }
    free(room);
    free(stacks);
    return buffer_text(&result);
}
