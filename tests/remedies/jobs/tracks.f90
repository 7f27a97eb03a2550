! Writes the positions of drifting particles. With "unformatted" it writes them in binary, and with "killed" it gets
! the signal that ends a job at its time limit.
program tracks
  implicit none
  character(16) :: mode
  real(8) :: position(3) = [0d0, 1d0, 2d0]
  integer :: step

  call get_command_argument(1, mode)
  open (10, file='tracks.dat', form=merge('unformatted', 'formatted  ', mode == 'unformatted'))
  do step = 1, merge(200000, 30000, mode == 'unformatted')
    position = position + sin(position(3:1:-1) + step)
    if (mode == 'unformatted') then
      write (10) step, position
    else
      write (10, '(i8, 3es22.13)') step, position
    end if
  end do
  if (mode == 'killed') call kill(getpid(), 15)
  close (10)
end program
