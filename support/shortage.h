/* A process that dies for want of memory has found nothing, and must not seem to have crashed. */
#pragma once

#define STATUS_CANNOT_WORK 125

/* From now on, and in forks too, such a process says so and exits with STATUS_CANNOT_WORK. */
void shortage_install(void);

/* For another handler of a crash. Returns unless this thread's last failure was to allocate. */
void shortage_check(void);
