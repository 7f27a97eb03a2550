FC = mpif90
FFLAGS = -O2 -march=native -ffree-line-length-none -fallow-argument-mismatch

drift.x: currents.o tracks.o drift.o
	$(FC) $(FFLAGS) -o $@ $^

%.o: %.f90
	$(FC) $(FFLAGS) -c $<
