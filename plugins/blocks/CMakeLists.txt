spoold_add_solver(blocks blocks.c explain.c fast.c forest.c generate.c ignored.c print.c probe.c
                  reader.c strict.c trace.c world.c)
