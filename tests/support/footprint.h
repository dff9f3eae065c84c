/* What the process costs the machine, as Linux sees it from outside. */
#ifndef FOOTPRINT_H
#define FOOTPRINT_H

#include <stdbool.h>
#include <stdint.h>

/* All in bytes. */
int64_t resident_bytes(void);
int64_t peak_resident_bytes(void);
int64_t huge_page_bytes(void);
int64_t address_space(void);

int64_t mapping_count(void);
int64_t page_faults(void);

/* Lets the process map only that many more bytes, as `ulimit -v` would. */
bool limit_address_space(int64_t more_bytes);

#endif
