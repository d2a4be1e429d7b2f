#include "reference.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct stack {
    uint32_t *blocks; /* Bottom first. */
    uint32_t size, room;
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
    if (stack->size == stack->room) {
        stack->room = 2 * stack->room + 4;
        stack->blocks = memory_resize(stack->blocks, stack->room, sizeof *stack->blocks);
    }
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

static void add_stack(struct buffer *text, const struct stack *stacks, uint32_t place)
{
    buffer_format(text, "%" PRIu32 ":", place);
    for (uint32_t height = 0; height < stacks[place].size; height++)
        buffer_format(text, " %" PRIu32, stacks[place].blocks[height]);
    buffer_add_text(text, "\n");
}

static void obey_and_tell(struct stack *stacks, uint32_t blocks, struct reference_command *command,
                          struct buffer *text)
{
    /* Every block, in the order of the stacks, and how many each stack has. */
    uint32_t *order = memory_zeroed(blocks * sizeof *order), *at = order;
    uint32_t *sizes = memory_zeroed(blocks * sizeof *sizes);
    for (uint32_t place = 0; place < blocks; at += sizes[place++]) {
        sizes[place] = stacks[place].size;
        memcpy(at, stacks[place].blocks, sizes[place] * sizeof *at);
    }

    obey(stacks, command);
    buffer_format(text, "line %zu: %s %" PRIu32 " %s %" PRIu32 "\n", command->line,
                  command->move ? "move" : "pile", command->a, command->onto ? "onto" : "over",
                  command->b);
    if (command->ignored)
        buffer_format(text, "  ignored: both are %s\n",
                      command->a == command->b ? "the same block" : "in the same stack");
    at = order;
    for (uint32_t place = 0; place < blocks; at += sizes[place++]) {
        if (stacks[place].size != sizes[place] ||
            memcmp(at, stacks[place].blocks, sizes[place] * sizeof *at) != 0) {
            buffer_add_text(text, "  ");
            add_stack(text, stacks, place);
        }
    }
    free(sizes);
    free(order);
}

static char *solve(uint32_t blocks, struct reference_command *commands, size_t count, bool trace)
{
    struct stack *stacks = memory_zeroed(blocks * sizeof *stacks);
    for (uint32_t place = 0; place < blocks; place++)
        push(&stacks[place], place);

    struct buffer result = {0};
    for (size_t i = 0; i < count; i++) {
        if (trace) {
            buffer_format(&result, "Step %zu, ", i + 1);
            obey_and_tell(stacks, blocks, &commands[i], &result);
        } else {
            obey(stacks, &commands[i]);
        }
    }
    buffer_add_text(&result, trace ? "Result\n" : "");
    for (uint32_t place = 0; place < blocks; place++) {
        add_stack(&result, stacks, place);
        free(stacks[place].blocks);
    }
    free(stacks);
    return buffer_text(&result);
}

char *reference_blocks(uint32_t blocks, struct reference_command *commands, size_t count)
{
    return solve(blocks, commands, count, false);
}

char *reference_blocks_trace(uint32_t blocks, struct reference_command *commands, size_t count)
{
    return solve(blocks, commands, count, true);
}
