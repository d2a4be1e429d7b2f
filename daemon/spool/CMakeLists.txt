spoold_add_module(spool SOURCES claim.c deliver.c folders.c input.c listing.c move.c names.c
                                readiness.c recover.c spool.c
<<<<<<< HEAD
                                drop.c status_file.c browse.c submission.c sync.c
=======
                                downloads.c drop.c mark.c status_file.c browse.c submission.c
>>>>>>> 5b6097d (Let every file settle, and a download wait for its control file)
                  USES host)
