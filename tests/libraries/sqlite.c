/* SQLite: runs the input as SQL, on a database in the scratch folder. */
#include <spoold/plugin.h>

#include <sqlite3.h>

static int print_row(void *output, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        spoold_printf(output, "%s%c", values[i], i + 1 < count ? '|' : '\n');
    return 0;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    sqlite3 *database;
    if (sqlite3_open("job.db", &database) != SQLITE_OK ||
        sqlite3_exec(database, input->data, print_row, output, NULL) != SQLITE_OK)
        spoold_error(output, SPOOLD_NOWHERE, "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "sqlite", .process = process);
