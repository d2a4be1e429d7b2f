spoold_add_solver(game complete.c game.c generate.c heap.c print.c probe.c reader.c replies.c
                  strict.c)
spoold_add_vector_sources(game_objects fast.c)
