use ocl::ProQue;

const SOURCE: &str = "
    __kernel void saxpy(float a, __global const float *x, __global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }";

fn main() -> ocl::Result<()> {
    let gpu = ProQue::builder().src(SOURCE).dims(3).build()?;
    let x = gpu.buffer_builder().copy_host_slice(&[1.0_f32, 2.0, 3.0]).build()?;
    let y = gpu.create_buffer::<f32>()?;
    let saxpy = gpu.kernel_builder("saxpy").arg(2.0_f32).arg(&x).arg(&y).build()?;
    // SAFETY: both buffers have an element for each work-item.
    unsafe { saxpy.enq()? };
    let mut result = vec![0.0; 3];
    y.read(&mut result).enq()?;
    assert_eq!(result, [2.0, 4.0, 6.0]);
    Ok(())
}
