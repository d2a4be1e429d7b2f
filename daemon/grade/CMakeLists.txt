spoold_add_module(grade SOURCES grade.c USES base scanner)
