spoold_add_module(spool SOURCES acl.c batch.c browse.c checksum.c claim.c deliver.c diagnose.c
                                dirty.c downloads.c drop.c expiry.c folders.c history.c
                                history_reader.c ids.c input.c listing.c mark.c marker.c move.c
                                names.c pairing.c readiness.c record.c recover.c requests.c spool.c
                                status_file.c submission.c sync.c workflow.c
                  USES host PkgConfig::nettle)
