/* The profile for a terminal. */
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_ROWS 10

/* A control character in a name would be a command to the terminal. */
static void print_name(const char *name, FILE *file) {
    for (; *name; name++)
        fputc((unsigned char)*name < ' ' || *name == '\x7f' ? '?' : *name, file);
}

static void print_row(const site *one, FILE *file) {
    fprintf(file, "%9" PRIu64 " %10s %11" PRIu64 " %4.0f%%  %-6s  ", one->counts[CALLS],
            rounded_bytes(one->counts[BYTES]).chars, one->counts[FAULTS], 100 * one->share,
            advice_name(one->advice));
    char *location = describe_place(one->where);
    print_name(location, file);
    free(location);
    if (one->where->function) {
        fputs(" in ", file);
        print_name(qualified_name(one->where->function).chars, file);
    }
    fputc('\n', file);
}

static void print_table(const profile *found, FILE *file) {
    bool is_given[ADVICE_CACHE + 1] = {false};
    fprintf(file, "%9s %10s %11s %5s  %-6s  %s\n", "calls", "bytes", "page faults", "saves",
            "advice", "site");
    for (size_t i = 0; i < found->site_count && i < MOST_ROWS; i++) {
        print_row(&found->sites[i], file);
        is_given[found->sites[i].advice] = true;
    }
    if (found->site_count > MOST_ROWS)
        fprintf(file, "and %zu more, which --json and --html list\n",
                found->site_count - MOST_ROWS);
    if (is_given[ADVICE_SCOPE])
        fputs("scope: its lifetimes nest, so if the code is yours, use a scope. Memory that a\n    "
              "   function returns or keeps needs its caller's.\n",
              file);
    if (is_given[ADVICE_CACHE])
        fputs("cache: its lifetimes do not nest, so use a cache.\n", file);
    if (!found->sites[0].where->file)
        fputs("For files and lines, build with -g, and have addr2line on the PATH.\n", file);
}

void print_text(const profile *found, FILE *file) {
    fprintf(file, "\nebbpool: %s of %s or more in ",
            found->site_count ? "allocations" : "no allocations",
            ebb_bytes_text(found->threshold).chars);
    print_name(found->command[0], file);
    fputc('\n', file);
    if (found->site_count)
        print_table(found, file);
    char *faults = describe_faults(found);
    char *verdict = describe_verdict(found);
    fprintf(file, "%s\n%s\n", faults, verdict);
    free(verdict);
    free(faults);
}
