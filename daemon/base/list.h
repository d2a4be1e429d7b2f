/* A circular list whose links live inside its items. The head is a link of its own. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/memory.h"

#include <stdbool.h>

struct list {
    struct list *next, *previous;
};

static inline void list_init(struct list *list)
{
    list->next = list->previous = list;
}

static inline bool list_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_append(struct list *list, struct list *link)
{
    *link = (struct list){.next = list, .previous = list->previous};
    list->previous->next = link;
    list->previous = link;
}

/* Harmless on a link that was initialised, or removed already. */
static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

static inline void list_move_to_end(struct list *list, struct list *link)
{
    list_remove(link);
    list_append(list, link);
}

/* Moves all of `from` to the front of `to`, in order. */
static inline void list_splice_front(struct list *to, struct list *from)
{
    while (!list_empty(from))
        list_move_to_end(to->next, from->previous);
}

#define list_first(list, type, member) CONTAINER_OF((list)->next, type, member)

/* Visits each link. The body may remove or free the current one, but no other. */
#define list_each(link, head)                                                                \
    for (struct list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head); \
         (link) = link##_next, link##_next = (link)->next)

#endif
