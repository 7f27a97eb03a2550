module output
  implicit none
contains
  subroutine dump(u, step, c)
    integer, intent(in) :: u, step
    real, intent(in) :: c(:,:,:)
    integer :: i, j, k

    write(u) step
    do k = 1, size(c, 3)
      do j = 1, size(c, 2)
        do i = 1, size(c, 1)
          write(u) c(i,j,k)
        end do
      end do
    end do
  end subroutine dump
end module output
