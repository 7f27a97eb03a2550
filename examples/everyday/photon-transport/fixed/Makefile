CC = gcc
CFLAGS = -O2 -g -Wall
LDLIBS = -lm

photons: photons.o events.o

photons.o events.o: events.h

clean:
	rm -f photons *.o
