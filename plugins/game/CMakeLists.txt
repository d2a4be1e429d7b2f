spoold_add_solver(game complete.c fast.c game.c generate.c heap.c print.c probe.c reader.c
                  replies.c strict.c vector.c)
