// Residual and layer norm, a workgroup a row. Arguments: rows, width, whether there is a residual, epsilon.

@group(0) @binding(1) var<storage, read_write> floats: array<vec4f>;
@group(0) @binding(2) var<storage, read> x: array<vec4f>;
@group(0) @binding(3) var<storage, read> residual: array<vec4f>;
// The gain, then the bias.
@group(0) @binding(4) var<storage, read> affine: array<vec4f>;

const THREADS = 64u;
var<workgroup> parts: array<f32, THREADS>;

fn input(index: u32) -> vec4f {
    return x[index] + residual[index] * f32(arguments[2]);
}

// The mean over the row of what the threads summed.
fn row_mean(thread: u32, sums: vec4f) -> f32 {
    parts[thread] = dot(sums, vec4f(1.0));
    workgroupBarrier();
    if thread < 8u {
        var sum = 0.0;
        for (var i = thread; i < THREADS; i += 8u) {
            sum += parts[i];
        }
        parts[thread] = sum;
    }
    workgroupBarrier();
    var total = 0.0;
    for (var i = 0u; i < 8u; i++) {
        total += parts[i];
    }
    workgroupBarrier();
    return total / f32(arguments[1]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let vectors = arguments[1] / 4u;
    let row = group.x * vectors;
    var sums = vec4f();
    for (var i = thread; i < vectors; i += THREADS) {
        sums += input(row + i);
    }
    let mean = row_mean(thread, sums);
    var squares = vec4f();
    for (var i = thread; i < vectors; i += THREADS) {
        let centred = input(row + i) - mean;
        squares += centred * centred;
    }
    let factor = inverseSqrt(row_mean(thread, squares) + bitcast<f32>(arguments[3]));
    for (var i = thread; i < vectors; i += THREADS) {
        floats[row + i] = (input(row + i) - mean) * factor * affine[i] + affine[vectors + i];
    }
    round_row(group.x, thread);
}
