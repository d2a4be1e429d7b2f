#include "branches.h"

#include "reader.h"
#include "scanner/position.h"

struct search {
    uint32_t program, reached;
    struct position position;
    dead_branch_fn *visit;
    void *context;
};

static void examine(void *context, const struct branch *branch)
{
    struct search *search = context;
    if (!(branch->offered & search->reached) || branch->taken & search->reached)
        return;
    position_advance(&search->position, branch->at);
    search->visit(search->context, &(struct dead_branch){
                                       .program = search->program,
                                       .line = search->position.line,
                                       .column = search->position.column,
                                       .keyword = branch->is_else ? "ELSE" : "THEN",
                                       .impossible = branch->taken == 0,
                                   });
}

void branches_find_dead(const struct field *field, dead_branch_fn *visit, void *context)
{
    struct search search = {
        .position = position_start(field->text.at), .visit = visit, .context = context};
    struct reader reader = {.watch = examine, .context = &search};
    lexer_open(&reader.lexer, &field->text);
    for (; search.program < field->count; search.program++) {
        uint32_t table;
        search.reached = histories_reached(field->programs[search.program].table);
        if (field->programs[search.program].colon)
            name_take(&reader.lexer);
        reader_program(&reader, &table); /* It has been read once, so it cannot fail. */
    }
}
