! As mpi_writer.c, through mpif.h, the module mpi (USE_MPI) or mpi_f08 (USE_F08).
program writer
#if defined(USE_F08)
  use mpi_f08
  implicit none
  type(MPI_File) :: file
#elif defined(USE_MPI)
  use mpi
  implicit none
  integer :: file
#else
  implicit none
  include 'mpif.h'
  integer :: file
#endif
  integer :: rank, block, error, numbers(100) = 0
  integer(kind=MPI_OFFSET_KIND) :: offset

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_File_open(MPI_COMM_WORLD, 'mpi.dat', MPI_MODE_RDWR + MPI_MODE_CREATE, MPI_INFO_NULL, file, error)
  do block = 0, 99
    offset = rank * 4000 + block * 40
    call MPI_File_write_at(file, offset, numbers, 10, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  end do
  offset = 8000 + rank * 400
  call MPI_File_write_at_all(file, offset, numbers, 100, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  offset = rank * 4000
  call MPI_File_read_at(file, offset, numbers, 10, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
