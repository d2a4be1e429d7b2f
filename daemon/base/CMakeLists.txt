spoold_add_module(base SOURCES buffer.c escape.c memory.c problem.c quantity.c)
