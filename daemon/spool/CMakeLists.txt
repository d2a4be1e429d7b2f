spoold_add_module(spool SOURCES acl.c checksum.c marker.c workflow.c
                                batch.c claim.c deliver.c diagnose.c folders.c ids.c input.c
                                listing.c move.c names.c readiness.c recover.c spool.c
                                downloads.c filings.c drop.c mark.c status_file.c browse.c submission.c sync.c
                                expiry.c history.c history_reader.c pairing.c record.c requests.c
                  USES host PkgConfig::nettle)
