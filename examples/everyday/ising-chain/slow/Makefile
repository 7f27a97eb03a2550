CC = gcc
CFLAGS = -O2 -g -Wall
LDLIBS = -lm

ising: ising.o series.o

ising.o series.o: series.h

clean:
	rm -f ising *.o
