// activation(x · Wᵀ + b) on packed weights. Arguments: rows, outputs, inputs, bits, whether GELU follows.
//
// A shader is this file, one arithmetic and one shape. The arithmetic says what an `Element` of a row is, and how they
// are multiplied. Both shapes add up an output's products in one order, so a row's result does not depend on its batch.

@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<vec4<Element>>;
// The scales, the biases, the codes.
@group(0) @binding(3) var<storage, read> matrix: array<u32>;

// x · Φ(x), with erf from Abramowitz and Stegun 7.1.26 (error below 1.5e-7).
fn gelu(v: vec4f) -> vec4f {
    let t = 1.0 / (1.0 + 0.23164189 * abs(v));
    let series = ((((1.0614054 * t - 1.4531521) * t + 1.4214138) * t - 0.28449672) * t + 0.2548296) * t;
    return 0.5 * (v + abs(v) * (1.0 - series * exp(-0.5 * v * v)));
}

// How many vectors of four elements a row has.
fn depth() -> u32 {
    return arguments[2] / (4u * INPUTS_AN_ELEMENT);
}

fn weight_levels(row: u32, input: u32) -> vec4i {
    return levels(2u * arguments[1], row, input, arguments[2], arguments[3]);
}

// One vector of a row of the weights, or of x. Rows past the end repeat the last, and are never stored.
fn operand(of_weights: bool, row: u32, vector: u32) -> vec4<Element> {
    if vector >= depth() {
        return vec4<Element>();
    }
    if of_weights {
        return weights(min(row, arguments[1] - 1u), vector);
    }
    return activations(min(row, arguments[0] - 1u), vector);
}

// The same of four rows, transposed.
fn block(of_weights: bool, row: u32, vector: u32) -> array<vec4<Element>, 4> {
    let a = operand(of_weights, row, vector);
    let b = operand(of_weights, row + 1u, vector);
    let c = operand(of_weights, row + 2u, vector);
    let d = operand(of_weights, row + 3u, vector);
    return array(vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y), vec4(a.z, b.z, c.z, d.z), vec4(a.w, b.w, c.w, d.w));
}

fn floats_at(at: vec4u) -> vec4f {
    return bitcast<vec4f>(vec4u(matrix[at.x], matrix[at.y], matrix[at.z], matrix[at.w]));
}

// Scales and stores four columns of a row.
fn store(row: u32, column: u32, sums: Sums) {
    if row >= arguments[0] {
        return;
    }
    let outputs = arguments[1];
    let at = min(column + vec4u(0u, 1u, 2u, 3u), vec4u(outputs - 1u));
    var y = fma(vec4f(sums), floats_at(at) * scale_of(row), floats_at(outputs + at));
    if arguments[4] == 1u {
        y = gelu(y);
    }
    for (var c = 0u; c < 4u && column + c < outputs; c++) {
        out[row * outputs + column + c] = y[c];
    }
}
