program waves
  implicit none
  integer, parameter :: n = 800
  real(8), allocatable :: u(:,:), v(:,:)
  integer :: step, out
  allocate(u(n,n), v(n,n))
  call random_init(.true., .true.)
  call random_number(u)
  v = 0
  open(newunit=out, file='frames.bin', access='stream', form='unformatted', status='new')
  do step = 1, 1200
    v(2:n-1,2:n-1) = v(2:n-1,2:n-1) + 0.2d0 * (u(1:n-2,2:n-1) + u(3:n,2:n-1) &
                     + u(2:n-1,1:n-2) + u(2:n-1,3:n) - 4 * u(2:n-1,2:n-1))
    u = u + v
    if (mod(step, 50) == 0) write(out) u
  end do
  close(out)
  print *, sum(u)
end program
