/* Nothing is accused until its failure has repeated. */
#pragma once

#include "recover/inquiry.h"

/* A coin-toss failure repeats once half of the time, so runs this short are repeated more often. */
#define CHEAP_SECONDS 1.0

/* The run that confirm_failure() waits for first. */
Request confirm_request(const Inquiry *inquiry, const Fault *fault);

/* Runs the fault's configuration again, and takes its stack and stage. False if it is flaky. */
bool confirm_failure(Inquiry *inquiry, Fault *fault);

/* The same with the flags of the cause alone. A crash that comes elsewhere loosens the failure. */
bool confirm_cause(const Inquiry *inquiry, Fault *fault);
