/* What a game is worth when every move is taxed. All quantities are in units of VALUE_ONE. */
#ifndef DOMINEERING_THERMOGRAPH_H
#define DOMINEERING_THERMOGRAPH_H

#include "domineering/form.h"

/* The tax at which neither player gains by moving. Only a number's is negative: minus one over its
 * denominator. */
int64_t thermograph_temperature(struct values *values, struct value value);

/* The stop when this player starts and each move costs `tax`, which is not negative. From the
 * temperature upwards it is the mean value, for both players. */
int64_t thermograph_wall(struct values *values, struct value value, enum player player,
                         int64_t tax);

#endif
