/* A finished profile, and the three ways to print it. */
#ifndef EBB_PROFILE_PROFILE_H
#define EBB_PROFILE_PROFILE_H

#include "base/text.h"
#include "profile/symbols.h"
#include "profile/watch.h"

#include <stdio.h>

/* Shares of the processor time. Less than these would be lost in the noise of a timing. */
#define LEAST_SHARE_OF_A_SITE 0.005
#define LEAST_SHARE_THAT_HELPS 0.02
#define LEAST_SHARE_UNEXPLAINED 0.1

typedef enum {
    ADVICE_LEAVE,
    ADVICE_SCOPE,
    ADVICE_CACHE
} advice;

/* A place that makes large allocations, by whatever chains of calls it was reached. */
typedef struct {
    const place *where;
    uint64_t counts[COUNTERS];
    double share; /* Of the processor time, that its repeated faults took. */
    advice advice;
    const char *reason;
} site;

typedef struct {
    char **command;
    uint64_t threshold;
    const outcome *run;
    site *sites; /* The most costly first. */
    size_t site_count;
    double fault_share;       /* Of the processor time, that all page faults took. */
    double avoidable_share;   /* The part of that which reusing large allocations would spare. */
    double unexplained_share; /* Of the faults that are of no site, and are no first touch. */
    bool will_help;
} profile;

/* The wrappers are functions to skip, beside the usual ones. Their list ends in NULL. */
profile analyse(const tallies *shared, const outcome *run, char **command, char *const *wrappers);

/* "leave", "scope" or "cache". */
const char *advice_name(advice which);

/* As ebb_bytes_text, to a tenth of its unit. */
ebb_text rounded_bytes(uint64_t bytes);

/* The sentences with which a profile closes. The caller frees them. */
char *describe_faults(const profile *found);
char *describe_verdict(const profile *found);

void print_text(const profile *found, FILE *file);
void print_json(const profile *found, FILE *file);
void print_html(const profile *found, FILE *file);

#endif
