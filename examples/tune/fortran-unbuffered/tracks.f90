! Follows tracers through a steady vortex, and writes one record per tracer and step.
program tracks
    use iso_fortran_env, only: real64
    implicit none
    integer, parameter :: tracers = 2000, steps = 250, substeps = 20
    real(real64), parameter :: dt = 1.0e-3_real64
    real(real64) :: x(tracers), y(tracers)
    integer :: unit, step, substep, i

    x = [(real(i, real64) / tracers, i = 1, tracers)]
    y = 0

    open (newunit=unit, file='tracks.dat', form='unformatted', status='replace', action='write')
    do step = 1, steps
        do substep = 1, substeps
            x = x - dt * y / (1 + x**2 + y**2)
            y = y + dt * x / (1 + x**2 + y**2)
        end do
        do i = 1, tracers
            write (unit) step, i, x(i), y(i)
        end do
    end do
    close (unit)
end program tracks
