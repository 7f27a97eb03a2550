module output
  implicit none
contains
  subroutine snapshot(iu, u)
    integer, intent(in) :: iu
    real, intent(in) :: u(:,:)
    write(iu) u
  end subroutine
end module

program wave
  use output
  implicit none
  integer, parameter :: n = 400, nt = 75
  real, save :: u(n,n) = 0, v(n,n) = 0
  integer :: it, iu

  u(n/2,n/2) = 1000
  open(newunit=iu, file='snapshots.bin', access='stream', &
       form='unformatted', status='replace')
  do it = 1, nt
    v(2:n-1,2:n-1) = v(2:n-1,2:n-1) + 0.4*(u(1:n-2,2:n-1) + u(3:n,2:n-1) &
                   + u(2:n-1,1:n-2) + u(2:n-1,3:n) - 4*u(2:n-1,2:n-1))
    u = u + v
    call snapshot(iu, u)
  end do
  close(iu)
  print *, 'peak amplitude', maxval(abs(u))
end program
