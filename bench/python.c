/* The Python package. Its races are all within scripts, whose verdicts join the others. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#define VERDICT "judge "

static void relay(const char *script) {
    const coprocess python = start_python(script);
    if (!python.output) {
        printf("\nNot run: %s, which needs a Python with ebbpool in BENCH_PYTHON (make bench sets "
               "it)\n",
               script);
        return;
    }
    for (char line[256]; fgets(line, sizeof line, python.output);) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, VERDICT, strlen(VERDICT)) != 0) {
            puts(line);
            continue;
        }
        char *rest;
        const double ratio = strtod(line + strlen(VERDICT), &rest), target = strtod(rest, &rest);
        judge(ratio, AT_LEAST, target, "Python,%s", rest);
    }
    end_python(python);
}

void bench_python(void) {
    relay("python_evaluate.py");
    relay("python_kernels.py");
}
