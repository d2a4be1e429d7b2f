spoold_add_solver(strategy
  branches.c complete.c explain.c field.c generate.c history.c json.c lexer.c match.c
  probe.c reader.c standings.c strategy.c tournament.c tournament_sliced.c)
