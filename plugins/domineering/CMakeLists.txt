spoold_add_solver(domineering
  appraise.c bands.c board.c board_narrow.c bounds.c bounds_narrow.c budget.c canonical.c
  domineering.c field.c form.c generate.c heap.c memo.c notation.c probe.c reader.c report.c
  search.c solver.c table.c thermograph.c value.c)
