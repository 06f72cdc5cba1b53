// activation(x · Wᵀ + b) on packed weights. A workgroup computes 64 × 64 outputs, 16 inputs at a time, and each of its
// threads keeps 8 × 4 of them in registers. Arguments: rows, outputs, inputs, bits, whether GELU follows.

@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<vec4f>;
// The scales, the biases, the codes.
@group(0) @binding(3) var<storage, read> matrix: array<u32>;

const DEPTH = 16u;
// Two tiles, of x and of the weights, each as [input][16 vectors of 4 rows].
var<workgroup> tiles: array<vec4f, 512>;

// x · Φ(x), with erf from Abramowitz and Stegun 7.1.26 (error below 1.5e-7).
fn gelu(v: vec4f) -> vec4f {
    let t = 1.0 / (1.0 + 0.23164189 * abs(v));
    let series = ((((1.0614054 * t - 1.4531521) * t + 1.4214138) * t - 0.28449672) * t + 0.2548296) * t;
    return 0.5 * (v + abs(v) * (1.0 - series * exp(-0.5 * v * v)));
}

// Four inputs of a row of x, or of the weights. Rows past the end repeat the last, and are never stored.
fn operand(weights: bool, row: u32, input: u32) -> vec4f {
    let inputs = arguments[2];
    if weights {
        return levels(2u * arguments[1], min(row, arguments[1] - 1u), input, inputs, arguments[3]);
    }
    return x[(min(row, arguments[0] - 1u) * inputs + input) / 4u];
}

// Scales and stores four rows of four columns.
fn store(row: u32, column: u32, sums: mat4x4f) {
    let outputs = arguments[1];
    let at = min(vec4u(column) + vec4u(0u, 1u, 2u, 3u), vec4u(outputs - 1u));
    let scale = bitcast<vec4f>(vec4u(matrix[at.x], matrix[at.y], matrix[at.z], matrix[at.w]));
    let bias = bitcast<vec4f>(vec4u(matrix[outputs + at.x], matrix[outputs + at.y], matrix[outputs + at.z], matrix[outputs + at.w]));
    for (var r = 0u; r < 4u && row + r < arguments[0]; r++) {
        var y = sums[r] * scale + bias;
        if arguments[4] == 1u {
            y = gelu(y);
        }
        for (var c = 0u; c < 4u && column + c < outputs; c++) {
            out[(row + r) * outputs + column + c] = y[c];
        }
    }
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Half the threads load x and half the weights, each a block of 4 rows × 4 inputs that it writes transposed.
    let weights = thread >= 64u;
    let block = vec2u(thread / 4u % 16u, thread % 4u);
    let first = select(group.x, group.y, weights) * 64u + block.x * 4u;
    let slot = select(0u, 256u, weights) + block.y * 64u + block.x;
    let mine = vec2u(thread / 16u * 2u, thread % 16u);

    var upper = mat4x4f();
    var lower = mat4x4f();
    for (var input = 0u; input < arguments[2]; input += DEPTH) {
        let at = input + block.y * 4u;
        let loaded = transpose(mat4x4f(
            operand(weights, first, at),
            operand(weights, first + 1u, at),
            operand(weights, first + 2u, at),
            operand(weights, first + 3u, at),
        ));
        tiles[slot] = loaded[0];
        tiles[slot + 16u] = loaded[1];
        tiles[slot + 32u] = loaded[2];
        tiles[slot + 48u] = loaded[3];
        workgroupBarrier();
        for (var k = 0u; k < DEPTH; k++) {
            let a = tiles[k * 16u + mine.x];
            let b = tiles[k * 16u + mine.x + 1u];
            let w = tiles[256u + k * 16u + mine.y];
            upper += mat4x4f(w * a.x, w * a.y, w * a.z, w * a.w);
            lower += mat4x4f(w * b.x, w * b.y, w * b.z, w * b.w);
        }
        workgroupBarrier();
    }
    let corner = group.xy * 64u + mine * 4u;
    store(corner.x, corner.y, upper);
    store(corner.x + 4u, corner.y, lower);
}
