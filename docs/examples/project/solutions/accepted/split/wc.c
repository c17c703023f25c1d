#include "words.h"

int main(void) {
    printf("%d\n", count_words(stdin));
}
