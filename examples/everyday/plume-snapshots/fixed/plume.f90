program plume
  use output
  implicit none
  integer, parameter :: nx = 128, ny = 96, nz = 40, nsteps = 40
  real, allocatable :: c(:,:,:)
  integer :: n, u

  allocate(c(nx,ny,nz), source=1.0e-3)
  open(newunit=u, file='conc.dat', access='stream', &
       form='unformatted', status='replace')
  do n = 1, nsteps
    c(10,ny/2,5) = c(10,ny/2,5) + 100.0
    c(2:,2:ny-1,:) = 0.4*c(2:,2:ny-1,:) + 0.4*c(:nx-1,2:ny-1,:) &
                   + 0.1*(c(2:,:ny-2,:) + c(2:,3:,:))
    call dump(u, n, c)
  end do
  close(u)
  print '(a,f12.4)', 'peak concentration', maxval(c)
end program plume
