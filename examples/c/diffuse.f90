! A step of diffusion and drift on a periodic grid, from Fortran through the C API.
! Fortran's arrays are column-major, so their extents go to gpuconv in reverse.

module gpuconv_binding
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: gpuconv_float32 = 0, gpuconv_mode_same = 1, gpuconv_boundary_wrap = 2
    integer(c_int), parameter :: gpuconv_all_axes = -1000

    interface
        type(c_ptr) function gpuconv_last_error() bind(c)
            import
        end function

        integer(c_int) function gpuconv_device_open(id, device) bind(c)
            import
            type(c_ptr), value :: id
            type(c_ptr), intent(out) :: device
        end function

        integer(c_int) function gpuconv_convolution_spec(type, input_rank, input, kernel_rank, kernel, spec) bind(c)
            import
            integer(c_int), value :: type, input_rank, kernel_rank
            integer(c_int64_t), intent(in) :: input(*), kernel(*)
            type(c_ptr), intent(out) :: spec
        end function

        integer(c_int) function gpuconv_spec_mode(spec, axis, mode) bind(c)
            import
            type(c_ptr), value :: spec
            integer(c_int), value :: axis, mode
        end function

        integer(c_int) function gpuconv_spec_boundary(spec, axis, boundary) bind(c)
            import
            type(c_ptr), value :: spec
            integer(c_int), value :: axis, boundary
        end function

        integer(c_int) function gpuconv_view_host(data, type, size, view) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: type
            integer(c_int64_t), value :: size
            type(c_ptr), intent(out) :: view
        end function

        integer(c_int) function gpuconv_plan_create(device, spec, plan) bind(c)
            import
            type(c_ptr), value :: device, spec
            type(c_ptr), intent(out) :: plan
        end function

        integer(c_int) function gpuconv_plan_set_kernel(plan, taps, stream) bind(c)
            import
            type(c_ptr), value :: plan, taps, stream
        end function

        integer(c_int) function gpuconv_plan_apply(plan, input, output, options) bind(c)
            import
            type(c_ptr), value :: plan, input, output, options
        end function

        subroutine gpuconv_view_release(view) bind(c)
            import
            type(c_ptr), value :: view
        end subroutine

        subroutine gpuconv_plan_release(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        subroutine gpuconv_spec_release(spec) bind(c)
            import
            type(c_ptr), value :: spec
        end subroutine

        subroutine gpuconv_device_release(device) bind(c)
            import
            type(c_ptr), value :: device
        end subroutine

        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        character(kind=c_char), pointer :: message(:)

        if (status /= 0) then
            call c_f_pointer(gpuconv_last_error(), message, [strlen(gpuconv_last_error())])
            print *, message
            error stop
        end if
    end subroutine
end module

program diffuse
    use gpuconv_binding
    implicit none

    integer(c_int64_t), parameter :: nx = 24, ny = 10, taps = 3
    real(c_float), target :: old(nx, ny), new(nx, ny), stencil(-1:1, -1:1)
    real(c_float) :: error
    type(c_ptr) :: device, spec, plan, input, kernel, output

    call random_number(old)
    stencil = 0
    stencil(:, 0) = [0.1, 0.4, 0.3]
    stencil(0, -1) = 0.05
    stencil(0, 1) = 0.15

    call check(gpuconv_device_open(c_null_ptr, device))
    call check(gpuconv_convolution_spec(gpuconv_float32, 2, [ny, nx], 2, [taps, taps], spec))
    call check(gpuconv_spec_mode(spec, gpuconv_all_axes, gpuconv_mode_same))
    call check(gpuconv_spec_boundary(spec, gpuconv_all_axes, gpuconv_boundary_wrap))
    call check(gpuconv_plan_create(device, spec, plan))

    call check(gpuconv_view_host(c_loc(old), gpuconv_float32, nx * ny, input))
    call check(gpuconv_view_host(c_loc(stencil), gpuconv_float32, taps * taps, kernel))
    call check(gpuconv_view_host(c_loc(new), gpuconv_float32, nx * ny, output))
    call check(gpuconv_plan_set_kernel(plan, kernel, c_null_ptr))
    call check(gpuconv_plan_apply(plan, input, output, c_null_ptr))

    call gpuconv_view_release(output)
    call gpuconv_view_release(kernel)
    call gpuconv_view_release(input)
    call gpuconv_plan_release(plan)
    call gpuconv_spec_release(spec)
    call gpuconv_device_release(device)

    error = norm2(new - 0.4 * old - 0.1 * cshift(old, 1, 1) - 0.3 * cshift(old, -1, 1) &
                  - 0.05 * cshift(old, 1, 2) - 0.15 * cshift(old, -1, 2))
    print '(a, es8.1)', 'The step differs from the stencil''s sum by', error
    if (.not. error < 1e-5) error stop
end program
