// Arguments: rows, width, then a source row for each.

@group(0) @binding(2) var<storage, read> x: array<vec4f>;

fn element(row: u32, column: u32, vectors: u32) -> vec4f {
    return x[arguments[2u + row] * vectors + column];
}
