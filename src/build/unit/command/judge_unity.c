/* Gives Unity's report a file of its own, and lets one test be run alone. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void judge_unity_run(void (*test)(void), const char *name, const int line);

void UnityDefaultTestRun(void (*test)(void), const char *name, const int line) {
    const char *wanted = getenv("JUDGE_TEST");
    if (!wanted || strcmp(wanted, name) == 0) {
        judge_unity_run(test, name, line);
    }
}

void judge_unity_put(int letter) {
    static FILE *report;
    if (!report) {
        report = fopen(getenv("JUDGE_REPORT"), "w");
        setvbuf(report, NULL, _IOLBF, 0);
    }
    fputc(letter, report);
}

/* A suite need not have these. */
__attribute__((weak)) void setUp(void) {}
__attribute__((weak)) void tearDown(void) {}
