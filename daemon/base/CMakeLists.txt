spoold_add_module(base SOURCES buffer.c escape.c heap.c io.c log.c memory.c path.c problem.c
                               quantity.c table.c words.c)
# With type-based aliasing, gcc 12 can read a list's head only once in a loop that removes from it.
target_compile_options(base PUBLIC -fno-strict-aliasing)
