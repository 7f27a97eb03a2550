module output
  implicit none
contains
  subroutine dump(u, step, c)
    integer, intent(in) :: u, step
    real, intent(in) :: c(:,:,:)

    write(u) step
    write(u) c
  end subroutine dump
end module output
