/* The profile as JSON. docs/command.md lists its keys. */
#include "base/json.h"
#include "command.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

static void print_string(const char *text, FILE *file) {
    char *quoted = must_have(ebb_write_text(ebb_write_json_string, text));
    fputs(quoted, file);
    free(quoted);
}

static void print_member(const char *key, const char *text, FILE *file) {
    fprintf(file, "\"%s\": ", key);
    if (text)
        print_string(text, file);
    else
        fputs("null", file);
    fputs(", ", file);
}

static void print_number_or_null(const char *key, bool is_known, uint64_t number, FILE *file) {
    if (is_known)
        fprintf(file, "\"%s\": %" PRIu64 ", ", key, number);
    else
        fprintf(file, "\"%s\": null, ", key);
}

static void print_site(const site *one, FILE *file) {
    const place *where = one->where;
    fputc('{', file);
    print_member("file", where->file, file);
    print_number_or_null("line", where->file, where->line, file);
    print_member("function", where->function, file);
    print_member("module", where->module, file);
    print_number_or_null("offset", where->module, where->address, file);
    print_member("advice", advice_name(one->advice), file);
    print_member("reason", one->reason, file);
    fprintf(file,
            "\"calls\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"page_faults\": %" PRIu64
            ", \"avoidable_share\": %.4f}",
            one->counts[CALLS], one->counts[BYTES], one->counts[FAULTS], one->share);
}

static void print_totals(const profile *found, FILE *file) {
    const outcome *run = found->run;
    const int status = run->wait_status;
    print_number_or_null("exit_status", WIFEXITED(status), (uint64_t)WEXITSTATUS(status), file);
    print_number_or_null("signal", WIFSIGNALED(status), (uint64_t)WTERMSIG(status), file);
    fprintf(file,
            "\"threshold\": %" PRIu64 ",\n \"seconds\": %.4f, \"processor_seconds\": %.4f, "
            "\"page_faults\": %" PRIu64 ", \"peak_bytes\": %" PRIu64
            ",\n \"fault_share\": %.4f, \"avoidable_share\": %.4f, \"will_help\": %s",
            found->threshold, run->seconds, run->user_seconds + run->system_seconds,
            run->page_faults, run->peak_bytes, found->fault_share, found->avoidable_share,
            found->will_help ? "true" : "false");
}

void print_json(const profile *found, FILE *file) {
    fputs("{\"command\": [", file);
    for (size_t i = 0; found->command[i]; i++) {
        fputs(i ? ", " : "", file);
        print_string(found->command[i], file);
    }
    fputs("],\n ", file);
    print_totals(found, file);
    fputs(",\n \"sites\": [", file);
    for (size_t i = 0; i < found->site_count; i++) {
        fputs(i ? ",\n  " : "\n  ", file);
        print_site(&found->sites[i], file);
    }
    fputs("],\n \"timeline\": [", file);
    for (size_t i = 0; i < found->run->sample_count; i++) {
        const sample *each = &found->run->samples[i];
        fprintf(file,
                "%s\n  {\"seconds\": %.4f, \"live_bytes\": %" PRIu64 ", \"peak_bytes\": %" PRIu64
                "}",
                i ? "," : "", each->seconds, each->live_bytes, each->peak_bytes);
    }
    fputs("]}\n", file);
}
