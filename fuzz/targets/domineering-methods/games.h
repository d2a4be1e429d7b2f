#ifndef TARGETS_DOMINEERING_METHODS_GAMES_H
#define TARGETS_DOMINEERING_METHODS_GAMES_H

#include "domineering/trial.h"

/* Any small game gets its canonical form and its temperature, and is written rightly. Only large
 * boards have such values as *2, or many options, so these games come from no board. */
trial_fn trial_games;

#endif
