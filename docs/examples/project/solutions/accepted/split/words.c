#include <ctype.h>

#include "words.h"

int count_words(FILE *file) {
    int count = 0;
    int in_word = 0;
    for (int letter = getc(file); letter != EOF; letter = getc(file)) {
        int is_gap = isspace(letter);
        count += !is_gap && !in_word;
        in_word = !is_gap;
    }
    return count;
}
