/* The solvers that a spool has known. A plugin that does not load cannot say which solver it is, so
 * the daemon keeps a line for each in work/solvers: its name, whether it has a probe, and the name
 * of its file. A solver whose file has been removed is forgotten. */
#ifndef CATALOG_KNOWN_H
#define CATALOG_KNOWN_H

#include "catalog/catalog.h"
#include "spool/spool.h"

/* Fills in what the spool at `path`, if there is one, knows of each broken plugin. */
void known_identify(struct catalog *catalog, const char *path);

/* Brings the record up to date, and warns if it cannot. */
void known_record(const struct catalog *catalog, const struct spool *spool);

#endif
