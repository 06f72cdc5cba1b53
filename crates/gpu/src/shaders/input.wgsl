// Arguments: rows, width, then the values.

fn element(row: u32, column: u32, vectors: u32) -> vec4f {
    let at = 2u + (row * vectors + column) * 4u;
    return bitcast<vec4f>(vec4u(arguments[at], arguments[at + 1u], arguments[at + 2u], arguments[at + 3u]));
}
