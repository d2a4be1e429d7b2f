spoold_add_module(base SOURCES buffer.c escape.c heap.c io.c log.c memory.c problem.c quantity.c
                               table.c words.c)
