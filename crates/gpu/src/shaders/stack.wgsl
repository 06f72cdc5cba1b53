// Arguments: rows, width, the rows of a.

@group(0) @binding(2) var<storage, read> a: array<vec4f>;
@group(0) @binding(3) var<storage, read> b: array<vec4f>;

fn element(row: u32, column: u32, vectors: u32) -> vec4f {
    if row < arguments[2] {
        return a[row * vectors + column];
    }
    return b[(row - arguments[2]) * vectors + column];
}
