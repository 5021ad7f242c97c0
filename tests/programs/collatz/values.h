#pragma once

/* A number, with its lowest bit set. */
long box(long number);
long unbox(long value);
long is_odd(long value);

long list_size(const long *object);
long tuple_size(const long *object);
