module diagnostics
  implicit none
contains
  subroutine output(t, x, v)
    real(8), intent(in) :: t, x(2), v(2)
    open(20, file='orbit.bin', access='stream', form='unformatted', position='append')
    write(20) t, x, v
    close(20)
  end subroutine
end module

program orbit
  use diagnostics
  implicit none
  real(8), parameter :: dt = 1d-3
  real(8) :: x(2) = [1d0, 0d0], v(2) = [0d0, 1.1d0]
  integer :: step
  do step = 1, 400000
    v = v - dt * x / norm2(x)**3
    x = x + dt * v
    call output(step * dt, x, v)
  end do
end program
