/* Signals that end boltguard are noted, so that it can stop its children and clean up first. */
#pragma once

void signals_install(void);

/* The signal that asked us to end, or 0. */
int signals_interrupted(void);

/* Gives a program that is about to be executed the signal state that boltguard started with. */
void signals_restore(void);
