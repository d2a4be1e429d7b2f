/* The name that a program may start with, as in "Tit for tat: IF ...".
 *
 * A name is what comes before a colon on the line where the program starts, unless a comment or the
 * end of a program ("TRADE." or "CHEAT.") comes first. So it may hold keywords and full stops. */
#ifndef STRATEGY_NAME_H
#define STRATEGY_NAME_H

#include "lexer.h"

enum { NAME_LENGTH_MAX = 100 }; /* In characters. */

/* Valid UTF-8 with no control character, and one space for each run of blanks inside it. */
struct name {
    char text[4 * NAME_LENGTH_MAX + 1];
};

/* False if the text has no colon, and so no name. That is much quicker than to look for each. */
bool name_may_occur(const struct scanner *text);

/* Where a program may start: moves the lexer past any name and its colon. Returns the colon, or
 * NULL if there is no name. */
const char *name_take(struct lexer *lexer);

/* Reads the name that lies between the scanner's cursor and `colon`. False after reporting one that
 * is not allowed. */
bool name_read(struct name *name, struct scanner scanner, const char *colon);

/* Gives the tokens of a text that may be damaged, without its names. */
struct skimmer {
    struct lexer lexer;
    enum token before; /* The token before the lexer's. The text starts after a TOKEN_STOP. */
    bool in_cut_name;  /* The rest of the text may be a name whose colon is still to come. */
};

void skimmer_open(struct skimmer *skimmer, const struct scanner *text);
void skimmer_advance(struct skimmer *skimmer);

#endif
