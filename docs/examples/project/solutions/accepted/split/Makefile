CFLAGS = -Wall -g

wc: wc.o words.o

wc.o words.o: words.h
