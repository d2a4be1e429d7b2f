/* Prints the tables of settings, for the tests that hold the manual to them. A line has, between
 * tabs: the section, the key, its range, whether its default is fixed, and its value in FILE. */
#include "settings/file.h"

static void print_quantity(enum quantity kind, int64_t min, int64_t max, bool fixed,
                           const void *value)
{
    printf("From %s to %s.\t%d\t%s\n", quantity_show(kind, min).text, quantity_show(kind, max).text,
           fixed, quantity_show(kind, *(const int64_t *)value).text);
}

static void print_setting(const struct settings *settings, const struct setting_row *row)
{
    const void *value = (const char *)settings + row->offset;
    bool fixed = row->default_value != NULL;
    printf("%s\t%s\t", row->section, row->key);
    if (row->kind == SETTING_QUANTITY)
        print_quantity(row->quantity, row->min, row->max, fixed, value);
    else
        printf("\t%d\t%s\n", fixed, fixed ? *(char *const *)value : "");
}

int main(int argc, char **argv)
{
    struct problem problem = {"usage: list_settings FILE"};
    struct settings *settings = argc == 2 ? settings_read(argv[1], &problem) : NULL;
    if (!settings) {
        fprintf(stderr, "%s\n", problem.text);
        return 2;
    }
    for (const struct setting_row *row = setting_rows; row->key; row++)
        print_setting(settings, row);
    for (const struct limit_row *row = limit_rows; row->key; row++) {
        printf("spoold\t%s\t", row->key);
        print_quantity(row->kind, row->min, row->max, true,
                       (const char *)&settings->limits + row->offset);
    }
    settings_free(settings);
    return 0;
}
