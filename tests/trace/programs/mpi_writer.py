"""As mpi_writer.c. mpi4py loads the MPI library late, and asks it for the functions of MPI 4."""

from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
file = MPI.File.Open(MPI.COMM_WORLD, "mpi.dat", MPI.MODE_RDWR | MPI.MODE_CREATE)
for block in range(100):
    file.Write_at(rank * 4000 + block * 40, bytes(40))
file.Write_at_all(8000 + rank * 400, bytes(400))
file.Read_at(rank * 4000, bytearray(40))
file.Close()
if rank == 0:
    print(MPI.get_vendor()[0])
