// Arguments: rows, width, the index of the function in `Combine`.

@group(0) @binding(2) var<storage, read> a: array<vec4f>;
@group(0) @binding(3) var<storage, read> b: array<vec4f>;

fn element(row: u32, column: u32, vectors: u32) -> vec4f {
    let x = a[row * vectors + column];
    let y = b[row * vectors + column];
    // Some devices overflow within exp and tanh long after the result has saturated.
    let sum = clamp(x + y, vec4f(-15.0), vec4f(15.0));
    switch arguments[2] {
        case 0u: { return x + y; }
        case 1u: { return x - y; }
        case 2u: { return x * y; }
        case 3u: { return 1.0 / (1.0 + exp(-sum)); }
        default: { return 2.0 / (1.0 + exp(-2.0 * sum)) - 1.0; }
    }
}
