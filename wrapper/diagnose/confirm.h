/* Nothing is accused until its failure has repeated. */
#pragma once

#include "diagnose/diagnosis.h"

/* A coin-toss failure repeats once half of the time, so runs this short are repeated more often. */
#define CHEAP_SECONDS 1.0

/* Whether it is worth more runs to make a cause minimal that is not needed for the repair. */
bool fault_is_cheap(const Diagnosis *diagnosis, const Fault *fault);

/* Runs the fault's plan again, and takes its stack and stage. False if it is flaky. */
bool confirm_failure(Diagnosis *diagnosis, Fault *fault);

/* The same with the flags of the cause alone. A crash that comes elsewhere loosens the failure. */
bool confirm_cause(const Diagnosis *diagnosis, Fault *fault);
