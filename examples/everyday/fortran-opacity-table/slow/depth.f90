module opacity
  implicit none
  integer, parameter :: rows = 2000
  integer :: table
contains
  subroutine init_opacity()
    open(newunit=table, file='opacity.dat', status='old', action='read')
  end subroutine

  real(8) function kappa(temp)
    real(8), intent(in) :: temp
    real(8) :: t
    integer :: i
    rewind(table)
    do i = 1, rows
      read(table, *) t, kappa
      if (t >= temp) exit
    end do
  end function
end module

program depth
  use opacity
  implicit none
  integer :: cell
  real(8) :: tau
  call init_opacity()
  tau = 0
  do cell = 1, 4000
    tau = tau + 1d-3 * kappa(1000d0 + 2d0 * cell)
  end do
  print *, tau
end program
