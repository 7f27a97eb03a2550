program records
    implicit none
    real(8) :: row(8) = 1
    integer :: i

    open (10, file='records.dat', access='stream', form='unformatted')
    open (11, file='records.txt')
    do i = 1, 20000
        write (10) row
        flush (10)
        write (11, '(I9)') i
    end do
    rewind (10)
    do i = 1, 20000
        read (10) row
    end do
    close (10)
    ! The runtime flushes unit 11 after the program has ended.
end program
