spoold_add_solver(blocks blocks.c explain.c forest.c generate.c ignored.c pages.c print.c probe.c
                  reader.c stacks.c strict.c trace.c world.c)
spoold_add_vector_sources(blocks_objects fast.c small.c)
