! Leapfrog integration of a test particle about the Sun (AU, years)
program kepler
  implicit none
  real(8), parameter :: gm = 39.4784176d0, dt = 1d-4
  real(8) :: r(3), v(3)
  integer :: it

  r = [1.2d0, 0d0, 0.1d0]
  v = [0d0, 6.4d0, 0.3d0]
  open(20, file='ephem.bin', form='unformatted', status='replace')
  do it = 1, 1000000
     r = r + 0.5d0*dt*v
     v = v - dt*gm*r/norm2(r)**3
     r = r + 0.5d0*dt*v
     write(20) it*dt, r, v
     flush(20)
     if (mod(it, 200000) == 0) write(*,'(i9,f14.8)') it, 0.5d0*sum(v**2) - gm/norm2(r)
  end do
  close(20)
end program
