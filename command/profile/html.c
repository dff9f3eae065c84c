/* The profile as one page, which has no script and fetches nothing. */
#include "profile/profile.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --accent: #2a8bb8; --rule: #8884 }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 "
    "1em }\n"
    "h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin-top: 2em }\n"
    "code { overflow-wrap: anywhere } small { display: block; opacity: .75 }\n"
    "svg { width: 100%; font-size: 13px; fill: currentColor } line { stroke: var(--rule) }\n"
    ".peak { fill: var(--accent); opacity: .25 }\n"
    ".live { fill: none; stroke: var(--accent); stroke-linejoin: round }\n"
    ".sites { overflow-x: auto } table { border-collapse: collapse; width: 100% }\n"
    "th, td { padding: .4em .6em; border-bottom: 1px solid var(--rule); text-align: right;\n"
    "  vertical-align: top; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    "tr > :first-child { text-align: left; white-space: normal; min-width: 14em }\n"
    "tr > :last-child { text-align: left }\n"
    "</style>\n";

/* The chart's plot, in the units of its view box. */
#define LEFT 80
#define TOP 10
#define WIDTH 850
#define HEIGHT 220

static void print_escaped(const char *text, FILE *file) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
}

/* Frees the text. */
static void print_element(const char *tag, char *text, FILE *file) {
    fprintf(file, "<%s>", tag);
    print_escaped(text, file);
    fprintf(file, "</%s>\n", tag);
    free(text);
}

/* The least 1, 2 or 5 times a power of ten that cuts the range into five parts or fewer. */
static double tick_spacing(double range) {
    double power = pow(10, floor(log10(range / 5)));
    double digit = range / 5 / power;
    return power * (digit > 5 ? 10 : digit > 2 ? 5 : digit > 1 ? 2 : 1);
}

static void print_axes(double seconds, double top_bytes, FILE *file) {
    for (int quarter = 0; quarter <= 4; quarter++) {
        int y = TOP + HEIGHT - HEIGHT * quarter / 4;
        fprintf(file, "<line x1=%d x2=%d y1=%d y2=%d />", LEFT, LEFT + WIDTH, y, y);
        fprintf(file, "<text x=%d y=%d text-anchor=end>%s</text>\n", LEFT - 8, y + 4,
                ebb_bytes_text((uint64_t)top_bytes / 4 * (uint64_t)quarter).chars);
    }
    const double spacing = tick_spacing(seconds);
    for (int tick = 0; tick * spacing <= seconds; tick++)
        fprintf(file, "<text x=%.1f y=%d text-anchor=middle>%g s</text>\n",
                LEFT + WIDTH * tick * spacing / seconds, TOP + HEIGHT + 20, tick * spacing);
}

static void print_chart(const outcome *run, FILE *file) {
    const double top_bytes = exp2(ceil(log2((double)run->peak_bytes)));
    const double x_scale = WIDTH / run->seconds;
    const double y_scale = HEIGHT / top_bytes;
    const sample *end = run->samples + run->sample_count;
    fprintf(file,
            "<h2>Live bytes</h2>\n<p>The peak was %s. The line is the bytes that were live at each "
            "sample, and the shade the most between samples.</p>\n"
            "<svg viewBox='0 0 %d %d' role=img aria-label='Live bytes over time'>\n",
            rounded_bytes(run->peak_bytes).chars, LEFT + WIDTH + 30, TOP + HEIGHT + 30);
    print_axes(run->seconds, top_bytes, file);
    fprintf(file, "<path class=peak d='M%d %d", LEFT, TOP + HEIGHT);
    for (const sample *each = run->samples; each < end; each++)
        fprintf(file, "V%.1fH%.1f", TOP + HEIGHT - y_scale * (double)each->peak_bytes,
                LEFT + x_scale * each->seconds);
    fprintf(file, "V%dZ'/>\n<path class=live d='M%d %d", TOP + HEIGHT, LEFT, TOP + HEIGHT);
    for (const sample *each = run->samples; each < end; each++)
        fprintf(file, "L%.1f %.1f", LEFT + x_scale * each->seconds,
                TOP + HEIGHT - y_scale * (double)each->live_bytes);
    fputs("'/>\n</svg>\n", file);
}

static void print_row(const site *one, FILE *file) {
    const place *where = one->where;
    fputs("<tr><td title='", file);
    print_escaped(where->file ? where->file : where->module ? where->module : "", file);
    fputs("'>", file);
    print_element("code", describe_place(where), file);
    fputs("<small><code>", file);
    print_escaped(where->function ? qualified_name(where->function).chars : "", file);
    fprintf(file,
            "</code></small><td>%" PRIu64 "<td>%s<td>%" PRIu64
            "<td>%.1f%%<td><b>%s</b><small>%s</small>\n",
            one->counts[CALLS], rounded_bytes(one->counts[BYTES]).chars, one->counts[FAULTS],
            100 * one->share, advice_name(one->advice), one->reason);
}

void print_html(const profile *found, FILE *file) {
    fprintf(file, "%s<title>ebbpool profile: ", head);
    print_escaped(found->command[0], file);
    fputs("</title>\n<h1>ebbpool profile</h1>\n<p><code>", file);
    for (char **word = found->command; *word; word++) {
        fputs(word > found->command ? " " : "", file);
        print_escaped(*word, file);
    }
    fputs("</code></p>\n<p>", file);
    print_element("span", describe_faults(found), file);
    print_element("strong", describe_verdict(found), file);
    fputs("</p>\n", file);
    if (found->run->peak_bytes > 0)
        print_chart(found->run, file);
    fprintf(file, "<h2>%s of %s or more</h2>\n",
            found->site_count ? "Allocations" : "No allocations",
            ebb_bytes_text(found->threshold).chars);
    if (found->site_count == 0)
        return;
    fputs("<div class=sites><table>\n"
          "<tr><th>Site<th>Calls<th>Bytes<th>Page faults<th>Reuse saves<th>Advice\n",
          file);
    for (size_t i = 0; i < found->site_count; i++)
        print_row(&found->sites[i], file);
    fputs("</table></div>\n", file);
}
