spoold_add_solver(strategy
  branches.c complete.c csv.c explain.c fast.c field.c generate.c history.c html.c json.c lexer.c
  match.c name.c probe.c reader.c rounds.c standings.c strategy.c strict.c tournament.c
  tournament_sliced.c)
