/* Text as a cell of CSV, which no spreadsheet takes for a formula. */
#ifndef SCANNER_CSV_H
#define SCANNER_CSV_H

/* The room that a text of `size` bytes may need, with its terminator. */
#define CSV_CELL_SIZE(size) (2 * (size) + sizeof "\"\"")

/* `text` is one line with no control character. Returns `cell`. */
char *csv_cell(char *cell, const char *text);

#endif
